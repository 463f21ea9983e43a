#include <openacc.h>
#include <stdio.h>
int g[4];
#pragma acc declare create(g)
int main(void) {
  acc_delete(g, sizeof g);
  printf("%d\n", acc_is_present(g, sizeof g));
}
