program sum_product
  implicit none
  integer :: a(2, 3, 2), i
  integer(1) :: bytes(3) = [1_1, 2_1, 3_1]
  real :: x(1000), empty(0)
  complex(8) :: z(2, 2)
  a = reshape([(i, i=1, 12)], shape(a))
  x = [(1.0/i, i=1, 1000)]
  z = reshape([(cmplx(i, -i, 8), i=1, 4)], [2, 2])
  print *, sum(a), sum(a, a > 6), product(a(:, :, 1)), sum(bytes), product(bytes), sum(a, .false.)
  do i = 1, 3
    print *, sum(a, i), '|', product(a, i, mod(a, 2) == 0)
  end do
  print *, sum(x), sum(x(1000:1:-3)), sum(dble(x)), product(x(:9)), sum(x, 1), sum(empty), product(empty)
  print *, sum(z), product(z), sum(z, 2), product(z, 1, real(z) > 1)
end program
