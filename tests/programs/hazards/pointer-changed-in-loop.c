// The first iteration redirects a pointer, so the later ones write the array that they also read.
#include <stdio.h>

int main(void) {
  int unused[32] = {0}, values[32] = {0};
  struct { int *data; } view = {unused};
#pragma acc parallel loop copy(view, view.data[0:32], values)
  for (int i = 0; i < 31; i++) {
    int *data = view.data; // expect: loop-race
    data[i + 1] = values[i] + 1; // expect: loop-race
    if (i == 0)
      view.data = values;
  }
  printf("%d\n", values[31]);
}
