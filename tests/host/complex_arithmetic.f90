program complex_arithmetic
  implicit none
  complex :: a = (3, 4), b = (1, -2)
  complex(8) :: z = (0.5d0, 0.25d0)
  integer :: n = 5
  print *, a + b, a*b, a/b, -a, conjg(a), abs(a), aimag(a), a == b
  print *, a**n, b**(-n), z**int(n, 8), z/(z + 1), sqrt(a)
  print '(2f14.10)', exp(z), log(z), sqrt(-z), z**z, sin(z), cos(z), tan(z), sinh(z), cosh(z), tanh(z)
  print '(2f14.10)', asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z)
  print '(2f10.4)', exp(b), log(b), a**b, sin(b), a**0.5
end program
