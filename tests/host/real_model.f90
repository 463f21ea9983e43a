program real_model
  implicit none
  real :: x = -12.75, zero = 0
  real(8) :: d = 0.1d0
  integer :: n = 3, p = 10
  print *, exponent(x), fraction(x), spacing(x), rrspacing(x), scale(x, n), set_exponent(x, n)
  print *, exponent(d), fraction(d), spacing(d), rrspacing(d), nearest(d, 1d0), nearest(x, -1.0)
  print *, exponent(zero), fraction(zero), spacing(zero), rrspacing(zero)
  print *, nint(x), nint(2.5*d*p, 8), floor(x), ceiling(x), aint(x), anint(x), int(x), sign(d, -d), dim(x, -20.0)
  print *, mod(x, 5.0), modulo(x, 5.0), mod(1d0, d), modulo(d, -1d0), mod(-7, n), modulo(-7, n)
  print *, selected_int_kind(n), selected_int_kind(p), selected_int_kind(10*p), selected_real_kind(n), &
    selected_real_kind(p), selected_real_kind(r=10*p), selected_real_kind(10*p), selected_real_kind(p, 1000*p)
end program
