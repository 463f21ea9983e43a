! Conjugate gradients on a sparse matrix in compressed rows.
program sparse
  implicit none
  integer, parameter :: side = 200, n = side * side
  integer, allocatable :: first(:), column(:)
  real(8), allocatable :: entry(:), x(:), r(:), p(:), q(:)
  real(8) :: rho, previous, curvature, row
  integer :: i, k, step, offset(5) = [-side, -1, 0, 1, side]
  allocate(first(n + 1), column(5 * n), entry(5 * n), x(n), r(n), p(n), q(n))
  first(1) = 1
  do i = 1, n
    first(i + 1) = first(i)
    do k = 1, 5
      if (i + offset(k) < 1 .or. i + offset(k) > n) cycle
      column(first(i + 1)) = i + offset(k)
      entry(first(i + 1)) = merge(4.01d0, -1d0, k == 3)
      first(i + 1) = first(i + 1) + 1
    end do
  end do
  x = 0; r = 1; p = 1; rho = n
  !$acc data copyin(first, column, entry, r, p) copy(x) create(q)
  do step = 1, 150
    curvature = 0
    !$acc parallel loop private(row) reduction(+:curvature)
    do i = 1, n
      row = 0
      do k = first(i), first(i + 1) - 1
        row = row + entry(k) * p(column(k))
      end do
      q(i) = row
      curvature = curvature + row * p(i)
    end do
    previous = rho
    rho = 0
    !$acc parallel loop reduction(+:rho)
    do i = 1, n
      x(i) = x(i) + previous / curvature * p(i)
      r(i) = r(i) - previous / curvature * q(i)
      rho = rho + r(i)**2
    end do
    !$acc parallel loop
    do i = 1, n
      p(i) = r(i) + rho / previous * p(i)
    end do
  end do
  !$acc end data
  print '(F0.3)', x(n / 2)
end program
