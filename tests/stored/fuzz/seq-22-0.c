// accsim fuzz: seed=22 index=0 directives=24 plant=false features=regions,dynamic,finalize,update,if,no-create,sections,pointers,procedures,members,nested,declare,async,routines,stale,zero,always,devices,doubtful
#include <stdio.h>
#include <openacc.h>

int g[6];
#pragma acc declare create(g)

int main(void) {
  int a[6];
  int b[6];
  int *p;
  for (int i = 0; i < 6; i++) a[i] = 280 + i;
  for (int i = 0; i < 6; i++) b[i] = 340 + i;
  for (int i = 0; i < 6; i++) g[i] = 860 + i;
  p = a;
  p = b;
  #pragma acc serial loop copy(p[0:6])
  for (int i = 0; i < 6; i++) p[i] += 280;
  #pragma acc data create(b)
  {
    #pragma acc update device(b[2:4]) if_present
    #pragma acc enter data create(zero: a[0:2])
    #pragma acc enter data copyin(g)
    #pragma acc serial loop copy(always: b) copy(g)
    for (int i = 0; i < 6; i++) b[i] += 340;
  }
  #pragma acc enter data copyin(g[1:4])
  #pragma acc update device(a[0:2]) self(a[0:2]) if_present
  printf("%d\n", acc_is_present(&b[1], 4 * sizeof(int)) != 0);
  #pragma acc exit data copyout(a[0:2])
  printf("%d\n", acc_is_present(&b[0], 6 * sizeof(int)) != 0);
  #pragma acc serial loop
  for (int i = 0; i < 6; i++) a[i] = 530 + i;
  #pragma acc enter data copyin(p[0:6])
  for (int i = 4; i < 5; i++) a[i] += 480;
  #pragma acc data create(zero: g[1:2])
  {
  }
  #pragma acc data present(p[0:6])
  {
    #pragma acc exit data delete(g)
    #pragma acc update self(b)
    #pragma acc data copy(always: b)
    {
      #pragma acc enter data copyin(always: p[0:6]) copyin(b)
      #pragma acc data copy(p[0:4])
      {
        #pragma acc exit data copyout(p[0:6])
        for (int i = 0; i < 6; i++) p[i] = 700 + i;
        #pragma acc enter data create(zero: b)
        #pragma acc enter data copyin(a)
        #pragma acc parallel loop
        for (int i = 1; i < 2; i++) p[i] += 530;
      }
    }
  }
  #pragma acc exit data copyout(a)
  #pragma acc exit data copyout(b)
  #pragma acc exit data copyout(b)
  #pragma acc exit data copyout(b)
  #pragma acc exit data copyout(g)
  for (int i = 0; i < 6; i++) printf("%d\n", a[i]);
  for (int i = 0; i < 6; i++) printf("%d\n", b[i]);
  for (int i = 0; i < 6; i++) printf("%d\n", g[i]);
  return 0;
}
