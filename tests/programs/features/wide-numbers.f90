program wide_numbers
  implicit none
  real(10) :: x, y, total, largest
  complex(10) :: z, product
  integer(16) :: factorial
  integer :: i
  x = 0.3_10
  y = 4
  z = (-3, 4)
  print '(3es25.16e4)', sqrt(x), exp(x), log(x), log10(x), sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), sinh(x), &
    cosh(x), tanh(x), asinh(x), acosh(y), atanh(x), atan2(x, -y), hypot(x, y), x**y, y**0.5_10, (-y)**(y - 1), x**(-3), &
    exp(1000 * y), norm2([x, y]), acos(0 * x), log(y / 4), sqrt(y), abs(z), sqrt(z), exp(z), log(z), z**3
  print '(4i4)', nint(y / x), floor(-x), ceiling(x), nint(2.5_10 * y / 4, 8)
  total = 0
  largest = -9
  product = 1
  factorial = 1
  !$acc parallel loop reduction(+:total) reduction(max:largest) reduction(*:product, factorial)
  do i = 1, 30
    total = total + 2.0_10**(-2 * i)
    largest = max(largest, -x * i)
    product = product * (0, 1)
    factorial = factorial * i
  end do
  print '(f22.19, 3f5.1, 1x, i0)', total, largest, product%re, abs(product%im), factorial
end program
