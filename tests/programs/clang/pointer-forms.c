#include <stdio.h>
#include <stdlib.h>

static void add_one(int count, int *values) {
#pragma acc parallel loop present(values) // expect: nonportable
    for (int i = 0; i < count; i++) values[i]++;
}

int main(void) {
    int *values = calloc(4, sizeof *values);
    int *end = values + 4;
    int sum = 0;
    _Bool has_nonzero = 0;
#pragma acc enter data copyin(values[:4])
    add_one(4, values);
#pragma acc parallel loop reduction(+:sum, has_nonzero)
    for (int *position = values; position < end; position++) {
        sum += *position;
        has_nonzero += *position;
    }
#pragma acc exit data delete(values) // expect: nonportable
    free(values);
#pragma acc serial
    srand(1); // expect: nonportable
    printf("%d %d\n", sum, has_nonzero);
}
