! real(10) and integer(16), with the functions that flang's runtime has for them.
program wide_numbers
  use ieee_arithmetic
  implicit none
  real(10) :: x, y, a(3), m(2, 2)
  complex(10) :: z, w
  integer(16) :: i, j, k(3)
  character(120) :: line
  integer :: n, status
  line = '1.1 -3.3e-5 123456789012345678901234567890 -98765432109876543210 (1.5,-2) (0.1,7) 3 1e4000 .3 -7'
  read (line, *) x, y, i, j, z, w, n, a
  print *, x, y, a, z, i, j
  print '(es30.20, f12.8, g0, 1x, ex0.4, i42, z34)', x, y, x, x, i, j
  print *, x + y, x - y, x * y, x / y, -x, abs(y), sign(x, y), max(x, y), dim(x, y), mod(x, y), modulo(x, y)
  print *, x < y, x == x, x >= y, int(1 / y), int(x * 1e30_10, 16), aint(1 / y), anint(1 / y), real(x), dble(x)
  print *, real(n, 10), real(i, 10), real(i), dble(j), int(1d25 * n, 16), real(0.1 * n, 10)
  print *, exponent(y), fraction(y), spacing(x), rrspacing(x), nearest(x, y), scale(x, n), set_exponent(x, n)
  print *, a(1) * a(1), ieee_is_finite(a(1) * a(1)), ieee_is_nan(x), ieee_class(y) == ieee_negative_normal
  print *, z + w, z - w, z * w, z / w, w / z, -z, conjg(z), aimag(z), z == w, z /= w, cmplx(w, kind=8), sum([z, w])
  a(1) = x
  m = reshape([a, y], [2, 2])
  print *, sum(a), product(a), maxval(a), minloc(a), dot_product(a, a), matmul(m, m), findloc(a, x), maxval(a(:n - 3))
  print *, i + j, i - j, i * n, i / j, mod(i, j), modulo(i, j), abs(j), max(i, j), sign(i, j), i < j, int(j, 8)
  print *, ishft(i, n), ishft(j, -70), shifta(j, n), ishftc(j, 100), iand(i, j), ieor(i, j), not(i), btest(i, 90)
  print *, popcnt(j), leadz(i), leadz(i / i), trailz(ishft(i, 70)), huge(i) - n
  k = [i, j, 5_16]
  print *, sum(k), maxval(k), minloc(k), product(k(2:)), iany(k), dot_product(k, [1_16, 2_16, 3_16]), findloc(k, j)
  do i = 2_16**64, 2_16**64 + 2
    select case (i - 1)
    case (0:5)
      print *, 'small'
    case (2_16**64)
      print *, 'equal'
    case (2_16**64 + 1:)
      print *, 'above'
    case default
      print *, 'below'
    end select
  end do
  line = '170141183460469231731687303715884105728'
  read (line, *, iostat=status) i
  print *, status /= 0
end program
