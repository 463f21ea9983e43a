! One array is passed as both the input and the output of a shift.
module m
contains
  subroutine shift(x, y)
    real :: x(:), y(:)
    !$acc parallel loop present(x, y)
    do i = 2, size(x)
      y(i) = x(i-1) + 1  ! expect: loop-race
    end do
  end subroutine
end module
program main
  use m
  real :: a(200), b(200)
  a = 1; b = 0
  !$acc data copy(a, b)
  call shift(a, a)
  !$acc end data
  print '(F0.1)', sum(b)
end program
