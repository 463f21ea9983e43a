// Loops that initialize, copy and search small aggregates, with padding and with partly defined unions.
#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>

struct Vector { double x, y; };
struct Particle { Vector position, velocity; int id; char kind; };
struct Hit { double distance; int index; };
struct Tagged { union { long wide; int narrow; }; long tag; };
enum { N = 40 };

static Tagged tagged_copies[N];
static double results[N];

static void print_results(const char *name) {
  double sum = 0;
  for (int i = 0; i < N; i++) sum += (i + 1) * results[i];
  std::printf("%s %.1f\n", name, sum);
}

int main() {
  Particle *source = new Particle[N];
  for (int i = 0; i < N; i++) {
    source[i].position = {1.0 * i, 2.0};
    source[i].velocity = {0.5, 1.0 * (i % 3)};
    source[i].id = i;
    source[i].kind = 'a' + i % 2;
  }

#pragma acc parallel loop copy(source[0:N])
  for (int i = 0; i < N; i++) {
    Particle particle = source[i];
    Vector step{};
    step.x += particle.velocity.x;
    particle.position = {particle.position.x + step.x, step.y};
    source[i] = particle;
  }
  for (int i = 0; i < N; i++) results[i] = source[i].position.x + source[i].position.y + source[i].kind;
  print_results("padding");

#pragma acc parallel loop copyout(results)
  for (int i = 0; i < N; i++) {
    int counts[40] = {0};
    counts[i % 7] += 2;
    if (i % 3 == 0) std::memset(counts + 2, 1, 2 * sizeof(int));
    counts[i % 5] += 1;
    results[i] = counts[0] + counts[3] % 1000 + counts[i];
  }
  print_results("fills");

#pragma acc parallel loop copyout(results)
  for (int i = 0; i < N; i++) {
    Hit stack[4], hit;
    hit.distance = i;
    for (int level = 0; level <= i % 4; level++) {
      hit.index = level;
      stack[level] = hit;
    }
    hit = stack[i % 4 / 2];
    results[i] = hit.distance + 100 * hit.index;
  }
  print_results("stack");

#pragma acc parallel loop copyout(results)
  for (int i = 0; i < N; i++) {
    std::array<int, 3> values{i % 5, 2, i % 4};
    results[i] = std::max_element(values.begin(), values.end()) - values.begin();
    for (int value : values) results[i] += 10 * value;
  }
  print_results("iterators");

  Tagged *partial = new Tagged[N];
  for (int i = 0; i < N; i++) {
    partial[i].narrow = i;
    partial[i].tag = 1;
  }
  for (int i = 0; i < N; i++) tagged_copies[i] = partial[i];
  for (int i = 0; i < N; i++) results[i] = tagged_copies[i].narrow;
  print_results("unions");

  // `memcpy` also copies the padding.
  Hit keys[N], key_copies[N];
  std::memset(keys, 7, sizeof keys);
  for (int i = 0; i < N; i++) std::memcpy(&key_copies[i], &keys[i], sizeof(Hit));
  std::printf("%d\n", std::memcmp(keys, key_copies, sizeof keys));
  delete[] source;
  delete[] partial;
}
