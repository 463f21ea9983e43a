// flags: -fopenmp
#include <omp.h>
#include <stdio.h>

int main(void) {
    int scratch = 5;
    int offset = 10;
    int sum = 100;
    int last = 0;
    int values[6];
#pragma omp parallel for private(scratch) firstprivate(offset) lastprivate(last) reduction(+:sum) schedule(static, 2)
    for (int i = 0; i < 6; i++) {
        scratch = i + offset++;
        values[i] = last = scratch;
        sum += i;
    }
#pragma omp parallel
    {
#pragma omp for schedule(dynamic) collapse(2)
        for (long i = 0; i < 2; i++)
            for (long j = 0; j < 3; j++) values[3 * i + j] += omp_get_num_threads();
#pragma omp single
#pragma omp task firstprivate(offset)
        values[0] += ++offset;
#pragma omp critical
#pragma acc parallel loop copy(values)
        for (int i = 0; i < 6; i++) values[i] *= 2;
    }
    printf("%d %d %d %d %d %d\n", scratch, offset, sum, last, values[0], values[5]);
}
