#include <stdio.h>

int main(void) {
    double a[4] = {1, 1, 1, 1};
    #pragma acc data copy(a)
    {
        #pragma acc parallel loop
        for (int i = 0; i < 4; i++) a[i] *= 2;
        printf("%g\n", a[2]);
    }
}
