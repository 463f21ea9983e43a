! Reductions of small arrays inside loops, which accsim turns into loops of their own.
program folds_in_loops
  use ieee_arithmetic
  implicit none
  real :: a(3, 10)
  real(8) :: x(3, 10), nan, inf
  integer :: k(3, 4), ends(2), i, n
  integer(8) :: wide(2, 2)
  logical :: flags(3, 4)
  logical(1) :: small(2)
  nan = ieee_value(nan, ieee_quiet_nan)
  inf = ieee_value(inf, ieee_positive_inf)
  x = reshape([0.1d0, -2.5d0, 0.7d0, nan, 1d0, -1d0, 3d0, nan, 4d0, nan, nan, nan, -inf, -inf, -inf, &
    0d0, -0d0, 0d0, 0d0, 3d-30, 4d-30, 1d30, 2d30, -2d30, inf, 1d0, nan, 0d0, inf, -1d0], shape(x))
  a = real(x)
  do i = 1, 10
    print *, maxval(x(:, i)), minval(x(:, i)), product(x(:, i)), norm2(x(:, i))
    print *, maxval(a(:, i)), minval(a(:, i)), product(a(:, i)), norm2(a(:, i))
    print *, maxloc(x(:, i)), minloc(x(:, i), 1), maxloc(a(:, i), dim=1, kind=8), minloc(a(:, i), back=.true.)
  end do
  print *, product(x, dim=1), product(a, dim=1), product(cmplx(x(:, 6), 0, 8))
  k = reshape([3, -7, 5, -huge(0), 0, 1, 46340, 46340, 1, 2, 2, 2], shape(k))
  flags = k > 1
  do i = 1, 4
    wide = reshape([-2_8**40 * i, 3_8, -5_8, -1_8], [2, 2])
    small = [i > 1, i > 2]
    print *, maxval(k(:, i)), minval(k(:, i), dim=1), product(k(:, i)), maxval(wide), minval(wide), product(wide)
    print *, maxloc(k(:, i), 1), minloc(k(:, i)), dot_product(k(:, i), a(:, 1)), dot_product(a(:, 1), x(:, 1) * i)
    print *, count(flags(:, i)), any(flags(:, i)), all(flags(:, i)), count(small), any(small), all(small), any(k(:, i) < 0)
  end do
  ! The inner loop is written out, and BACK is then a different constant in each copy.
  do i = 1, 4
    ends = [(maxloc(k(:, i), 1, back=n == 2), n = 1, 2)]
    print *, ends
  end do
  do n = 0, 2
    call parts(x(:n, 1), a(:n, :2), k(:n, 1), flags(:n, 2))
  end do
contains
  ! Some of these are empty.
  subroutine parts(x, a, k, flags)
    real(8) :: x(:)
    real :: a(:, :)
    integer :: k(:), once
    logical :: flags(:)
    !$acc loop seq
    do once = 1, 1
      print *, maxval(x), minval(x), product(x), norm2(x), maxval(a), minval(a), maxloc(x), minloc(k, 1)
      print *, maxval(k), minval(k), product(k), count(flags), any(flags), all(flags)
    end do
  end subroutine
end program
