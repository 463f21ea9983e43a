! Array assignments and sums inside loops, which accsim turns into loops of their own.
program arrays_in_loops
  implicit none
  real :: a(5), b(5), grid(3, 4), total
  real(8) :: x(3), y(3), big(7), dots
  integer :: k(6), m(2, 2), i, count
  complex :: z(2)
  total = 0; dots = 0; count = 0
  a = [(0.1 * i, i = 1, 5)]
  k = [(i * i, i = 1, 6)]
  do i = 1, 40
    b = a * 1.01 + i
    a(2:5) = a(1:4)
    a(5:1:-1) = a
    a(1) = b(3) / 7
    grid = 0.3 * i
    grid(2, :) = a(:4)
    x = [1d0 / i, 2d0, 1d-17]
    y = x - 0.1d0
    big = 1d-16; big(1) = 1
    k(1:5:2) = k(2:6:2) + 1
    k(2:6:2) = mod(k(1:5:2) * 3, 101)
    m = i
    z = cmplx(i, -i)
    total = total + sum(grid) + dot_product(a, b) + sum(a(2:1)) + aimag(z(2))
    dots = dots + dot_product(x, y) + (sum(big) - 1) * 1d15
    count = count + sum(m) + dot_product(k, k(6:1:-1))
  end do
  print *, a, grid(2, :)
  print *, total, dots, count, k
end program
