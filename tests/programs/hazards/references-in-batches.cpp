// Each iteration selects a reference to its own variable or to an array. The last loop keeps one beyond its lifetime.
#include <cstdio>

static const int &select_greater(const int &a, const int &b) { return a < b ? b : a; }

static const int &copy_if(const int &value, bool is_copied) {
  const int copy = value;
  const int &result = is_copied ? copy : value;
  return result;
}

int main() {
  int a[100], b[100], total = 0;
  for (int i = 0; i < 100; i++) {
    a[i] = i % 7;
    b[i] = i % 5;
  }
#pragma acc parallel loop reduction(+:total)
  for (int i = 0; i < 100; i++)
    total += select_greater(select_greater(a[i], b[i]), i % 9 - 2);
  std::printf("%d\n", total);
  for (int i = 0; i < 100; i++)
    b[i] = copy_if(a[i], i == 90); // expect: use-after-free
}
