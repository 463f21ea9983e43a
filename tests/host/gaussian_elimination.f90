program gaussian_elimination
  implicit none
  integer, parameter :: n = 5
  real(8) :: a(n, n), lu(n, n), inverse(n, n)
  real :: single(40, 40), v(40)
  integer :: order(n), i, j, k
  forall (i=1:n, j=1:n) a(i, j) = 1d0/(i + j - 1) + merge(j, 0, i + j == n + 1)
  lu = a
  order = [(i, i=1, n)]
  do k = 1, n - 1
    i = k - 1 + maxloc(abs(lu(k:, k)), dim=1)
    if (i /= k) lu([k, i], :) = lu([i, k], :)
    if (i /= k) order([k, i]) = order([i, k])
    lu(k + 1:, k) = lu(k + 1:, k)/lu(k, k)
    lu(k + 1:, k + 1:) = lu(k + 1:, k + 1:) - spread(lu(k + 1:, k), 2, n - k)*spread(lu(k, k + 1:), 1, n - k)
  end do
  inverse = merge(1, 0, spread(order, 2, n) == spread([(i, i=1, n)], 1, n))
  do i = 2, n
    inverse(i, :) = inverse(i, :) - matmul(lu(i, :i - 1), inverse(:i - 1, :))
  end do
  do i = n, 1, -1
    inverse(i, :) = (inverse(i, :) - matmul(lu(i, i + 1:), inverse(i + 1:, :)))/lu(i, i)
  end do
  print *, order, product([(lu(i, i), i=1, n)]), maxval(abs(matmul(a, inverse)), 1)
  call random_number(single)
  v = matmul(single, single(3, :))
  print *, v(:3), sum(single), dot_product(v, v), norm2(single), product(single(:9, 1))
  single = matmul(transpose(single), single)
  print *, single(1, :3), sum(matmul(single(::2, ::2), single(::2, :)))
end program
