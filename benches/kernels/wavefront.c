// Local sequence alignment by anti-diagonals, so that every access of a kernel has its own cache line.
#include <stdio.h>
#include <stdlib.h>

#pragma acc routine seq
static int select_maximum(int a, int b) { return a > b ? a : b; }

int main(void) {
  const int n = 1500, cell_count = (n + 1) * (n + 1);
  char *first = malloc(n), *second = malloc(n);
  int *scores = calloc(cell_count, sizeof *scores);
  unsigned seed = 7;
  long total = 0;
  for (int round = 0; round < 4; round++) {
    for (int i = 0; i < n; i++) {
      seed = seed * 1103515245 + 12345;
      first[i] = "ACGT"[seed >> 20 & 3];
      second[i] = "ACGT"[seed >> 25 & 3];
    }
#pragma acc data copyin(first[0:n], second[0:n]) copy(scores[0:cell_count])
    for (int diagonal = 2; diagonal <= 2 * n; diagonal++) {
      const int low = select_maximum(1, diagonal - n), high = diagonal - low;
#pragma acc parallel loop
      for (int i = low; i <= high; i++) {
        const int j = diagonal - i, cell = i * (n + 1) + j;
        const int match = scores[cell - n - 2] + (first[i - 1] == second[j - 1] ? 2 : -1);
        const int gap = select_maximum(scores[cell - 1], scores[cell - n - 1]) - 1;
        scores[cell] = select_maximum(0, select_maximum(match, gap));
      }
    }
    int best = 0;
    for (int cell = 0; cell < cell_count; cell++)
      if (scores[cell] > scores[best])
        best = cell;
    total += scores[best];
  }
  printf("%ld\n", total);
  free(first);
  free(second);
  free(scores);
}
