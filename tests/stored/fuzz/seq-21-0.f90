! accsim fuzz: seed=21 index=0 directives=24 plant=false features=regions,dynamic,finalize,update,if,no-create,sections,pointers,procedures,members,nested,declare,async,routines,stale,zero,always,devices,doubtful
program sequence
  use openacc
  implicit none
  type owner
    integer, allocatable :: q(:)
  end type
  type inner
    integer, pointer, contiguous :: p(:)
  end type
  type outer
    type(inner), pointer :: h
  end type
  integer :: a(1:6)
  integer, allocatable, target :: c(:)
  integer, pointer, contiguous :: p(:)
  type(owner) :: r
  type(inner), target :: s
  type(outer) :: t
  integer :: i
  allocate(c(-2:3))
  allocate(r%q(3:8))
  t%h => s
  do i = -2, 3; c(i) = 242 + i; end do
  do i = 1, 6; a(i) = 759 + i; end do
  do i = 3, 8; r%q(i) = 377 + i; end do
  p => c
  s%p => c
  !$acc enter data copyin(r)
  !$acc enter data copyin(s)
  !$acc enter data copyin(t)
  !$acc enter data attach(t%h%p)
  !$acc exit data copyout(p)
  !$acc enter data copyin(r%q(4:4)) if(.true.)
  !$acc exit data copyout(c(-2:-1)) async(1)
  print '(i0)', merge(1, 0, acc_is_present(a))
  !$acc enter data copyin(r) if(.true.)
  !$acc wait
  !$acc parallel loop copyin(s%p) if(.false.)
  do i = -2, 3
    s%p(i) = s%p(i) + 750
  end do
  !$acc enter data copyin(p(-1:3)) async(2)
  !$acc wait
  !$acc exit data delete(s%p(-1:3))
  !$acc exit data copyout(c)
  !$acc exit data copyout(s%p) finalize
  !$acc parallel loop async(1)
  do i = 4, 4
    r%q(i) = r%q(i) + 690
  end do
  !$acc data copyin(p)
    !$acc parallel loop copyin(s%p)
    do i = -2, 3
      s%p(i) = s%p(i) + 430
    end do
    print '(i0)', merge(1, 0, acc_is_present(p))
  !$acc end data
  !$acc enter data copyin(a)
  !$acc parallel loop copyout(p) async(1)
  do i = -2, 3
    p(i) = 192 + i
  end do
  !$acc wait(1)
  do i = -2, 3; s%p(i) = 212 + i; end do
  print '(i0)', t%h%p(1:3)
  print '(i0)', merge(1, 0, acc_is_present(s%p))
  do i = 4, 4; r%q(i) = r%q(i) + 320; end do
  !$acc parallel loop
  do i = -2, 3
    c(i) = c(i) + 780
  end do
  !$acc exit data copyout(r%q(4:4))
  !$acc exit data delete(t%h)
  !$acc exit data delete(t)
  !$acc exit data delete(r) finalize
  !$acc exit data copyout(a)
  print '(i0)', c
  print '(i0)', a
  print '(i0)', r%q
end program
