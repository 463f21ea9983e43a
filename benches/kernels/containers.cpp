// Sorting and maps of the standard library on the host, around one small kernel.
#include <algorithm>
#include <cstdio>
#include <map>
#include <unordered_map>
#include <vector>

struct Particle {
  double position, velocity;
  int cell;
};

int main() {
  std::vector<Particle> particles;
  unsigned seed = 12345;
  for (int i = 0; i < 60000; i++) {
    seed = seed * 1664525u + 1013904223u;
    particles.push_back({(seed >> 8) / 16777216.0, (int(seed & 255) - 128) / 12800.0, 0});
  }
  long checksum = 0;
  for (int step = 0; step < 6; step++) {
    Particle *data = particles.data();
    const int count = particles.size();
#pragma acc parallel loop copy(data[0:count])
    for (int i = 0; i < count; i++) {
      data[i].position += data[i].velocity;
      if (data[i].position < 0)
        data[i].position += 1;
      if (data[i].position >= 1)
        data[i].position -= 1;
      data[i].cell = int(data[i].position * 2000);
    }
    std::sort(particles.begin(), particles.end(), [](auto &a, auto &b) { return a.position < b.position; });
    std::map<int, int> counts;
    std::unordered_map<int, double> velocities;
    for (auto &particle : particles) {
      counts[particle.cell]++;
      velocities[particle.cell / 4] += particle.velocity;
    }
    for (auto &[cell, cell_count] : counts)
      checksum += long(cell) * cell_count + (velocities[cell / 4] > 0);
  }
  std::printf("%ld\n", checksum);
}
