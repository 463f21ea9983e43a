// Pointer and value parameters pass a partial result on, and a region's own array is private to each gang.
#pragma acc routine seq
static void add(int *total, int term) { *total += term; }

#pragma acc routine seq
static void record(const int *total, int *target) {
  *target = *total;  // expect: invalid-reduction
}

#pragma acc routine seq
static void store(int value, int *target) { *target = value; }

// Valid, although the product has a branch on its own value.
#pragma acc routine seq
static double _Complex multiply(double _Complex left, double _Complex right) { return left * right; }

int main(void) {
  double _Complex product = 1;
  #pragma acc parallel loop reduction(*:product)
  for (int i = 0; i < 8; i++) product = multiply(product, 2);

  int total = 0, a[8], b[8];
  #pragma acc parallel loop reduction(+:total) copyout(a, b)
  for (int i = 0; i < 8; i++) {
    add(&total, i);
    record(&total, &a[i]);
    store(total, b + i);  // expect: invalid-reduction
  }

  #pragma acc parallel
  {
    int work[8];
    #pragma acc loop gang
    for (int i = 0; i < 8; i++) work[i] = a[i];
    #pragma acc loop gang
    for (int i = 0; i < 8; i++) b[i] = work[7 - i];  // expect: gang-race
  }
}
