! A loop runs on the host for small sizes, inside a data region.
program main
  implicit none
  real :: a(100)
  integer :: i, n
  n = 100
  a = 1
  !$acc data copy(a)
  !$acc kernels
  a = a*2
  !$acc end kernels
  !$acc update self(a) if(n <= 1000)
  !$acc parallel loop if(n > 1000)
  do i = 1, n
    a(i) = a(i) + 1
  end do
  !$acc update device(a) if(n <= 1000)
  !$acc end data
  print '(F0.1)', sum(a)
end program
