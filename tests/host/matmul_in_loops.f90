! Products and rearrangements of small matrices, and structure constructors, inside loops, which accsim runs without the runtime.
program matmul_in_loops
  implicit none
  type point
    real :: x, y
  end type
  type weighted
    real :: x, weight = 2
  end type
  real :: a(3, 4), b(4, 2), v(4), w(8, 30), tall(40, 20)
  real(8) :: r(3, 3), x(3, 30)
  type(point) :: p
  type(weighted) :: q
  integer :: i, k
  a = reshape([(1 / (i + 0.3), i = 1, 12)], shape(a))
  b = reshape([(sqrt(i + 0.1), i = 1, 8)], shape(b))
  w = reshape([(sqrt(i * 1.7), i = 1, 240)], shape(w))
  r = a(:, :3)
  x = w(:3, :)
  do i = 1, 30
    v = w(:4, i)
    x(:, i) = matmul(r, x(:, i))
    w(:3, i) = matmul(a, w(1:8:2, i))
    w(4:5, i) = matmul(v, b)
    w(6:8, i) = matmul(a, v)
    p = point(w(1, i), i)
    q = weighted(p%y)
    v(1) = q%x * q%weight + p%x
  end do
  print *, x, w, v
  do i = 1, 2
    print *, matmul(a, b), shape(matmul(a, b)), matmul(transpose(b), v), matmul(transpose(a), a(:, :2))
    print *, matmul(a(3:1:-1, :), b), matmul(a(:, 1:0), b(1:0, :)), size(matmul(a(1:0, :), b))
    print *, transpose(a(::2, :)), shape(transpose(b)), reshape([(i * k, k = 1, 7)], [i, 3]), reshape(v(4:1:-1), [2, 1, i])
    print *, shape(reshape(v, [0_8, 5_8])), reshape([.true., i > 1], [1, 2]), transpose(cmplx(b(:2, :), i))
    where (v > 2.5) v = v(4:1:-1) - i
    print *, v
  end do
  ! The larger of these are left to the runtime.
  tall = reshape([(1 / (i + 0.7), i = 1, size(tall))], shape(tall))
  do k = 4, 40, 12
    call large(tall(:k, :), tall(:k, :9))
    call large(tall(k:1:-1, :), tall(:k, :9))
  end do
contains
  subroutine large(a, b)
    real :: a(:, :), b(:, :)
    print *, matmul(transpose(a), b), sum(matmul(a(:, :9), transpose(b)))
  end subroutine
end program
