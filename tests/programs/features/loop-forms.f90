! Tiles, collapsed nests, DO CONCURRENT, jumps, `cache` and array syntax in compute regions.
program loops
  implicit none
  integer :: m(5, 4), a(6), b(6), first(4), i, j, k, n, t
  integer(8) :: big
  real :: x(6), v(2)

  !$acc parallel loop tile(2, 3) num_gangs(2) copyout(m)
  do j = 1, 4
    do i = 1, 5
      m(i, j) = 10 * j + i
    end do
  end do
  print '(a, *(1x, i0))', 'tile', m(:, 4), sum(m)

  first = 0
  !$acc parallel loop collapse(force:2) private(t)
  do j = 1, 4
    t = 100 * j
    do i = 1, 5
      m(i, j) = m(i, j) + t
    end do
  end do
  print '(a, *(1x, i0))', 'forced', m(:, 4), sum(m)

  !$acc parallel loop num_gangs(3)
  do concurrent(i=1:5, j=1:4)
    m(i, j) = i - j
  end do
  print '(a, *(1x, i0))', 'concurrent', sum(m)
  !$acc kernels
  do concurrent(i=1:5, j=1:4, i > j) local(t)
    t = i
    m(i, j) = t
  end do
  !$acc end kernels
  print '(a, *(1x, i0))', 'masked', sum(m)
  t = 0
  !$acc parallel loop reduction(+:t)
  do concurrent(i=1:5)
    t = t + i
  end do
  print '(a, *(1x, i0))', 'concurrent reduction', t

  !$acc parallel loop gang vector num_gangs(2)
  do j = 1, 4
    do i = 1, 5
      if (m(i, j) > 0) exit
    end do
    first(j) = i
  end do
  print '(a, *(1x, i0))', 'exit', first

  !$acc parallel loop num_gangs(2)
  columns: do j = 1, 4
    first(j) = 0
    do i = 1, 5
      if (i == j) cycle
      if (i > 3) cycle columns
      first(j) = first(j) + i
    end do
  end do columns
  print '(a, *(1x, i0))', 'cycle', first

  !$acc parallel loop num_gangs(3) copyout(a)
  do i = 1, 6
    n = i
    k = 0
    do while (n /= 1)
      n = merge(n / 2, 3 * n + 1, mod(n, 2) == 0)
      k = k + 1
    end do
    select case (k)
    case (0:1)
      a(i) = -1
    case default
      a(i) = k
    end select
  end do
  print '(a, *(1x, i0))', 'while', a

  t = 0
  !$acc parallel loop num_gangs(2) reduction(+:t)
  do i = 1, 6
    if (a(i) < 0) goto 10
    t = t + a(i)
10  continue
  end do
  print '(a, *(1x, i0))', 'goto', t

  !$acc parallel loop copyout(b)
  do big = 6_8, 1_8, -1_8
    !$acc cache(a(big:big))
    b(big) = a(7 - big)
  end do
  print '(a, *(1x, i0))', 'cache', b

  !$acc kernels
  where (a < 0) a = 0
  a(2:6) = a(1:5)
  forall (i=1:6) b(i) = a(i) + b(7 - i)
  x = real(cshift(b, 1))
  t = sum(b) + maxloc(a, 1)
  do i = 2, 6
    a(i) = a(i) + a(i - 1)
  end do
  !$acc end kernels
  print '(a, *(1x, i0))', 'array syntax', a, b, int(x), t

  !$acc parallel loop private(v)
  do i = 1, 6
    v = [real(i), 1.0]
    x(i) = dot_product(v, v) + square(i) + sum(matmul(reshape([1., 0., 0., 1.], [2, 2]), v))
    if (i == 6) print '(a, i0)', 'device print ', i
  end do
  print '(a, *(1x, i0))', 'intrinsics', int(x)
  call show()

  !$acc serial copyout(t)
  do i = 1, 3
  end do
  t = i
  !$acc end serial
  print '(a, *(1x, i0))', 'final value', t
contains
  pure integer function square(i)
    !$acc routine seq
    integer, intent(in) :: i
    square = i * i
  end function

  subroutine show()
    integer :: i
    !$acc parallel loop
    do i = 1, 4
      first(i) = square(i) + t
    end do
    print '(a, *(1x, i0))', 'host association', first
  end subroutine
end program
