// Copies keep each undefined byte undefined, through device memory, local arrays and unions.
#include <stdio.h>
#include <stdlib.h>

typedef struct { double value; int defined, undefined; } Record;
typedef struct { union { long wide; int narrow; }; long tag; } Tagged;
enum { N = 40 };

int main(void) {
  Record *source = malloc(N * sizeof *source), *copies = calloc(N, sizeof *copies);
  for (int i = 0; i < N; i++) {
    source[i].value = source[i].defined = i;
    if (i != 30) source[i].undefined = i;
  }
#pragma acc parallel loop copyin(source[0:N]) copy(copies[0:N])
  for (int i = 0; i < N; i++) {
    Record buffer[2];
    buffer[i % 2] = source[i];
    copies[i] = buffer[i % 2];
  }
  int sum = 0;
  for (int i = 0; i < N; i++) sum += copies[i].defined + (i == 30 ? 0 : copies[i].undefined);
  sum += copies[30].undefined > 0; // expect: uninitialized

#pragma acc parallel loop copy(copies[0:N])
  for (int i = 0; i < N; i++) {
    Record buffer[2];
    buffer[0] = (Record){0};
    copies[i] = buffer[i == 25];
  }
  for (int i = 0; i < N; i++) sum += i == 25 ? 0 : copies[i].defined;
  sum += copies[25].defined > 0; // expect: uninitialized

  Tagged tagged[2];
  tagged[0].tag = tagged[0].narrow = 1;
  for (int i = 0; i < N; i++) tagged[1] = tagged[0];
  sum += tagged[1].narrow;
  sum += tagged[1].wide > 0; // expect: uninitialized
  printf("%d\n", sum);
  free(source);
  free(copies);
}
