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
  !$acc parallel loop if(n > 1000)
  do i = 1, n
    a(i) = a(i) + 1  ! expect: stale-host
  end do
  !$acc end data
  print '(F0.1)', sum(a)
end program
