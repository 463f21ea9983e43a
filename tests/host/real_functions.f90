program real_functions
  implicit none
  real(8) :: x = 0.6d0
  real :: y = 2.5
  integer :: n = 3
  print '(4f16.11)', sin(x), cos(x), tan(x), asin(x), acos(x), atan(x), atan2(x, -x), sinh(x), cosh(x), tanh(x)
  print '(4f16.11)', asinh(x), acosh(1 + x), atanh(x), exp(x), log(x), log10(x), x**x, hypot(x, 2d0)
  print '(4f16.11)', erf(x), erfc(x), erfc_scaled(x), erfc_scaled(50*x), gamma(x), log_gamma(x)
  print '(4f16.11)', bessel_j0(x), bessel_j1(x), bessel_jn(n, x), bessel_y0(x), bessel_y1(x), bessel_yn(n, x)
  print '(4f16.11)', bessel_jn(0, n, x), bessel_yn(1, n, x), sind(30*x), cospi(x)
  print '(6f10.4)', erf(y), gamma(y), hypot(y, y), acosh(y), bessel_j0(y), bessel_jn(n, y)
  print *, y**n, y**(-n), x**int(n, 8), n**n, 2**(-n), sqrt(y)
end program
