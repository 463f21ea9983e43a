! A kernel writes the interior of an array, and all of it is copied out.
program main
  implicit none
  integer, parameter :: n = 60
  real(8) :: a(n,n), b(n,n)
  a = 3
  b = 1
  !$acc kernels copyin(a) copy(b)
  b(2:n-1,2:n-1) = a(1:n-2,2:n-1) + a(3:n,2:n-1)
  !$acc end kernels
  print '(F0.1)', maxval(b)
end program
