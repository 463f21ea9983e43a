// accsim fuzz: seed=11 index=134 directives=30 plant=false features=regions,dynamic,finalize,update,if,no-create,sections,pointers,procedures,members,nested,declare,async,routines,stale
#include <stdio.h>
#include <openacc.h>

int main(void) {
  int a[6];
  int b[6];
  int *p;
  for (int i = 0; i < 6; i++) a[i] = 670 + i;
  for (int i = 0; i < 6; i++) b[i] = 230 + i;
  p = b;
  printf("%d\n", acc_is_present(&p[0], 6 * sizeof(int)) != 0);
  #pragma acc serial loop copyout(b)
  for (int i = 2; i < 4; i++) b[i] = 330 + i;
  #pragma acc data create(a)
  {
    #pragma acc update device(a[0:5]) if_present async(1)
    #pragma acc update self(b) if_present
    printf("%d\n", acc_is_present(&p[0], 6 * sizeof(int)) != 0);
    for (int i = 0; i < 6; i++) b[i] = 580 + i;
    #pragma acc wait(1)
    #pragma acc parallel loop
    for (int i = 0; i < 2; i++) a[i] += 680;
    #pragma acc kernels loop copyout(b)
    for (int i = 0; i < 6; i++) b[i] = 610 + i;
    #pragma acc data copyout(p[2:2])
    {
      #pragma acc data no_create(a)
      {
        printf("%d\n", acc_is_present(&b[2], 2 * sizeof(int)) != 0);
        #pragma acc update device(b[2:2]) async(2)
        #pragma acc wait(2)
        #pragma acc data present(a)
        {
          for (int i = 0; i < 6; i++) a[i] += 110;
        }
        #pragma acc data present(b[2:2])
        {
          for (int i = 3; i < 4; i++) printf("%d\n", p[i]);
          for (int i = 2; i < 3; i++) b[i] = 510 + i;
        }
        #pragma acc data present(p[3:1])
        {
        }
        #pragma acc update device(b[2:2])
        for (int i = 2; i < 4; i++) printf("%d\n", p[i]);
        for (int i = 1; i < 3; i++) printf("%d\n", a[i]);
        for (int i = 2; i < 4; i++) b[i] += 370;
        #pragma acc data create(a)
        {
          #pragma acc kernels loop copy(b[3:1]) copy(p[0:6]) if(0)
          for (int i = 0; i < 6; i++) p[i] += 270;
          for (int i = 2; i < 4; i++) printf("%d\n", b[i]);
        }
        #pragma acc update self(a)
        #pragma acc data no_create(a)
        {
        }
        #pragma acc update device(p[2:2])
        #pragma acc update device(a)
        for (int i = 2; i < 4; i++) b[i] = 460 + i;
        for (int i = 2; i < 4; i++) printf("%d\n", b[i]);
        for (int i = 3; i < 4; i++) p[i] = 650 + i;
        #pragma acc update device(b[2:1])
        #pragma acc update self(a[2:3])
        for (int i = 2; i < 4; i++) printf("%d\n", b[i]);
        #pragma acc data copyin(b[2:2]) if(1)
        {
          printf("%d\n", acc_is_present(&b[2], 2 * sizeof(int)) != 0);
          #pragma acc update self(b[2:2])
        }
        printf("%d\n", acc_is_present(&a[0], 6 * sizeof(int)) != 0);
        #pragma acc serial loop create(p[2:2]) async(2)
        for (int i = 2; i < 4; i++) p[i] += 690;
        #pragma acc wait(2)
        #pragma acc update device(p[3:1])
      }
    }
  }
  for (int i = 0; i < 5; i++) printf("%d\n", a[i]);
  for (int i = 0; i < 6; i++) printf("%d\n", b[i]);
  return 0;
}
