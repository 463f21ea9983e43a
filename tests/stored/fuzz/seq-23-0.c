// accsim fuzz: seed=23 index=0 directives=24 plant=false features=regions,dynamic,finalize,update,if,no-create,sections,pointers,procedures,members,nested,declare,async,routines,stale,zero,always,devices,doubtful
#include <stdio.h>
#include <openacc.h>

struct owner { int *q; };

static void part1(int *x) {
  #pragma acc data copyout(x[0:4])
  {
  #pragma acc enter data copyin(x[2:2]) if(0)
  }
}

int main(void) {
  int a[6];
  int b[6];
  int q[6];
  struct owner r = { q };
  for (int i = 0; i < 6; i++) a[i] = 70 + i;
  for (int i = 0; i < 6; i++) b[i] = 620 + i;
  for (int i = 0; i < 6; i++) r.q[i] = 160 + i;
  #pragma acc enter data copyin(r)
  acc_set_device_num(1, acc_get_device_type());
  #pragma acc serial loop copyin(r.q[0:6]) if(0)
  for (int i = 0; i < 6; i++) r.q[i] += 110;
  #pragma acc exit data copyout(b[0:6])
  for (int i = 0; i < 6; i++) b[i] = 450 + i;
  part1(&b[2]);
  #pragma acc enter data copyin(r)
  #pragma acc update self(r.q[0:3]) if_present
  #pragma acc data copyin(b[2:3]) create(a)
  {
    #pragma acc exit data detach(r.q)
  }
  #pragma acc exit data copyout(a) copyout(r.q[0:4]) delete(r)
  #pragma acc enter data attach(r.q)
  #pragma acc enter data create(a)
  #pragma acc exit data copyout(b[1:5])
  #pragma acc enter data attach(r.q) if(0)
  printf("%d\n", acc_is_present(&b[2], 3 * sizeof(int)) != 0);
  #pragma acc kernels loop copy(a) present(a)
  for (int i = 0; i < 6; i++) a[i] = 390 + i;
  #pragma acc serial loop present(a)
  for (int i = 0; i < 6; i++) a[i] = 580 + i;
  #pragma acc enter data copyin(r.q[1:5])
  #pragma acc exit data delete(a[0:3])
  #pragma acc kernels loop
  for (int i = 0; i < 6; i++) b[i] = 950 + i;
  #pragma acc enter data copyin(a)
  for (int i = 0; i < 6; i++) printf("%d\n", a[i]);
  #pragma acc serial loop copy(a) copyout(r.q[1:5])
  for (int i = 0; i < 6; i++) a[i] = 720 + i;
  #pragma acc exit data copyout(r.q[1:5])
  #pragma acc exit data copyout(a)
  acc_set_device_num(0, acc_get_device_type());
  #pragma acc exit data delete(r)
  for (int i = 0; i < 6; i++) printf("%d\n", a[i]);
  for (int i = 0; i < 6; i++) printf("%d\n", b[i]);
  for (int i = 0; i < 6; i++) printf("%d\n", r.q[i]);
  return 0;
}
