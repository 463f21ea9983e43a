! A mapped array is replaced by a larger one.
program main
  implicit none
  real, allocatable :: x(:), bigger(:)
  integer :: i
  allocate(x(100), source=1.0)
  !$acc enter data copyin(x)
  allocate(bigger(200), source=2.0)
  bigger(:100) = x
  !$acc exit data delete(x)
  call move_alloc(bigger, x)
  !$acc enter data copyin(x)
  !$acc parallel loop present(x)
  do i = 1, size(x)
    x(i) = x(i)*2
  end do
  !$acc exit data copyout(x)
  print '(F0.1)', sum(x)
end program
