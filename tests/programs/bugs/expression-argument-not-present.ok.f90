! An expression is passed to a routine that wants its argument present.
module m
contains
  real function total(x)
    real, intent(in) :: x(:)
    real :: s
    integer :: i
    s = 0
    !$acc parallel loop present(x) reduction(+:s)
    do i = 1, size(x)
      s = s + x(i)
    end do
    total = s
  end function
end module
program main
  use m
  real :: a(100), t
  a = 2
  !$acc data copyin(a)
  t = 3*total(a)
  !$acc end data
  print '(F0.1)', t
end program
