program products
  implicit none
  integer :: a(2, 3), i
  real(8) :: b(3, 2), v(3) = [0.1d0, 0.2d0, 0.3d0]
  complex :: z(2) = [(1, 2), (3, -1)]
  logical :: m(2, 2) = reshape([.true., .false., .false., .false.], [2, 2])
  a = reshape([(i, i=1, 6)], [2, 3])
  b = reshape([(i/7d0, i=1, 6)], [3, 2])
  print *, matmul(a, transpose(a))
  print *, matmul(a, b)
  print *, matmul(v, b), matmul(a, v)
  print *, matmul(transpose(b), b), matmul(transpose(b), v)
  print *, matmul(z, a), matmul(m, .not. m)
  print *, dot_product(a(1, :), a(2, :)), dot_product(v, b(:, 2)), dot_product(z, z), dot_product(a(:, 1), z)
  print *, dot_product(real(v), real(b(:, 1))), dot_product(m(:, 1), m(1, :)), dot_product(v(1:0), v(1:0))
  print *, norm2(v), norm2(b, 1), norm2([3e30, 4e30]), norm2(real(b), dim=2)
end program
