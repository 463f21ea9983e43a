program statistics
  use ieee_arithmetic
  implicit none
  real(8) :: sample(200), u(200, 2), mean
  integer :: histogram(-3:3), i
  call random_number(u)
  sample = sqrt(-2*log(1 - u(:, 1)))*cos(2*acos(-1d0)*u(:, 2))
  sample(::50) = ieee_value(mean, ieee_quiet_nan)
  mean = sum(sample, mask=.not. ieee_is_nan(sample))/count(ieee_is_finite(sample))
  print *, mean, maxval(sample), minloc(sample)
  where (ieee_is_nan(sample)) sample = mean
  call sort(sample)
  histogram = [(count(nint(sample) == i), i=-3, 3)]
  print *, sample(100:101), histogram, floor(sample(1)), ceiling(sample(200)), anint(sample(7)), aint(sample(7))
  print '(f12.8)', erf(sample(150)/sqrt(2d0)), log_gamma(sample(200)), hypot(sample(1), sample(2)), atan2(mean, -1d0)
contains
  recursive subroutine sort(x)
    real(8), intent(inout) :: x(:)
    real(8), allocatable :: low(:), high(:)
    if (size(x) < 2) return
    low = pack(x(2:), x(2:) < x(1))
    high = pack(x(2:), x(2:) >= x(1))
    call sort(low)
    call sort(high)
    x = [low, x(1), high]
  end subroutine
end program
