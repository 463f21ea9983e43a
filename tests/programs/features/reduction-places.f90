! Reductions of arrays, sections, elements and dummies, at each level of a nest (EXE-6, EXE-7).
module sums
  implicit none
  real(8) :: energy = 1
contains
  subroutine histogram(values, bins)
    integer, intent(in) :: values(:)
    integer, intent(inout) :: bins(0:)
    integer :: i
    !$acc parallel loop reduction(+:bins)
    do i = 1, size(values)
      bins(mod(values(i), 3)) = bins(mod(values(i), 3)) + 1
    end do
  end subroutine

  subroutine moments(n, m, total)
    integer, intent(in) :: n
    real(8), intent(inout) :: m(n), total
    integer :: i, k
    !$acc parallel loop gang vector reduction(+:m, total, energy)
    do i = 1, 4
      do k = 1, n
        m(k) = m(k) + i**k
      end do
      total = total + i
      energy = energy + 1
    end do
  end subroutine
end module

program places
  use sums
  implicit none
  integer :: a(4, 3), rows(3), bins(6), i, j, k, s, t, part(-1:4), grid(2, 2)
  integer, allocatable :: counts(:)
  integer, pointer :: view(:)
  integer, target :: store(3)
  real(8) :: m(3), total

  a = reshape([(i, i = 1, 12)], [4, 3])
  bins = 0
  call histogram(a(:, 2), bins(1:6:2))
  print '(a, *(1x, i0))', 'strided dummy', bins
  m = 0
  total = 0
  call moments(3, m, total)
  print '(a, *(1x, f0.1))', 'dummies', m, total, energy

  t = 0
  !$acc parallel loop gang private(s) reduction(+:t) num_gangs(2)
  do j = 1, 3
    s = 100
    !$acc loop vector reduction(+:s)
    do i = 1, 4
      s = s + a(i, j)
    end do
    rows(j) = s
    t = t + s
  end do
  print '(a, *(1x, i0))', 'inner private', rows, t

  !$acc parallel loop gang
  do j = 1, 3
    s = 0
    !$acc loop vector reduction(+:s) ! expect: nonportable
    do i = 1, 4
      s = s + a(i, j)
    end do
    rows(j) = s
  end do
  print '(a, *(1x, i0))', 'inner, with no clause', rows

  !$acc kernels
  !$acc loop independent
  do j = 1, 3
    s = 0
    !$acc loop independent reduction(max:s)
    do i = 1, 4
      s = max(s, a(i, j))
    end do
    rows(j) = s
  end do
  !$acc end kernels
  print '(a, *(1x, i0))', 'inner, in kernels', rows

  t = 1
  !$acc parallel loop gang reduction(+:t)
  do k = 1, 2
    !$acc loop worker reduction(+:t)
    do j = 1, 3
      !$acc loop vector reduction(+:t)
      do i = 1, 4
        t = t + a(i, j)
      end do
    end do
  end do
  print '(a, *(1x, i0))', 'three levels', t

  t = 0
  !$acc parallel reduction(+:t) num_gangs(2)
  !$acc loop gang vector
  do i = 1, 4
    t = t + i ! expect: invalid-reduction
  end do
  !$acc end parallel
  print '(a, *(1x, i0))', 'on the construct alone', t

  t = 0
  !$acc parallel loop gang reduction(+:t)
  do j = 1, 3
    !$acc loop
    do i = 1, 4
      t = t + a(i, j) ! expect: invalid-reduction
    end do
  end do
  print '(a, *(1x, i0))', 'on the outer loop alone', t

  t = 0
  !$acc parallel
  !$acc loop reduction(+:t) ! expect: nonportable
  do i = 1, 4
    t = t + i
  end do
  !$acc end parallel
  print '(a, *(1x, i0))', 'on the loop alone', t

  part = 1
  !$acc parallel loop reduction(+:part(1:3))
  do i = 1, 9
    part(1 + mod(i, 3)) = part(1 + mod(i, 3)) + i
  end do
  print '(a, *(1x, i0))', 'section', part

  !$acc parallel loop reduction(+:rows(2))
  do i = 1, 4
    rows(2) = rows(2) + i
  end do
  print '(a, *(1x, i0))', 'element', rows

  grid = 0
  !$acc parallel loop collapse(2) reduction(max:grid)
  do j = 1, 3
    do i = 1, 4
      grid = max(grid, a(i, j) * reshape([1, 2, 3, 4], [2, 2]))
    end do
  end do
  print '(a, *(1x, i0))', 'matrix', grid

  allocate (counts(2:3))
  counts = 5
  store = 0
  view => store
  !$acc parallel loop reduction(+:counts, view)
  do i = 1, 5
    counts(2 + mod(i, 2)) = counts(2 + mod(i, 2)) + 1
    view(3) = view(3) + i
  end do
  print '(a, *(1x, i0))', 'allocatable and pointer', counts, store

  t = 0
  !$acc data copy(t)
  do k = 1, 2
    !$acc parallel loop reduction(+:t) async(1)
    do i = 1, 4
      t = t + i
    end do
  end do
  !$acc wait
  !$acc end data
  print '(a, *(1x, i0))', 'left on the device', t

  t = 7
  !$acc serial loop reduction(+:t)
  do i = 1, 0
    t = t + i
  end do
  print '(a, *(1x, i0))', 'no iterations', t
end program
