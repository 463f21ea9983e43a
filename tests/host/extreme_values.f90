program extreme_values
  implicit none
  integer :: a(3, 3) = reshape([4, -9, 2, 3, 5, 7, 8, 1, 6], [3, 3])
  real(8) :: x(4) = [2.5d0, -1d0, 7d0, 0d0], nan
  integer(2) :: none(0)
  print *, maxval(a), minval(a), maxval(a, a < 5), minval(a, a > 100)
  print *, maxval(a, 1), minval(a, 2), maxval(a, 2, a < 3)
  print *, maxval(x), minval(x), maxval(x, x > 9), minval(x(1:0)), maxval(none), minval(real(x), 1)
  nan = x(4)/x(4)
  print *, maxval([nan, x]), minval([x, nan]), maxval([nan, nan]), maxloc([nan, x]), minloc([nan, nan])
end program
