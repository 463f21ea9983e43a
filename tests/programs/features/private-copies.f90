! `private` and `firstprivate` on each kind of variable (EXE-5).
module shapes
  implicit none
  type :: point
    real :: x, y(2)
  end type
  real :: scratch(3)
contains
  subroutine dummies(n, w, v, out, extra)
    integer, intent(in) :: n
    real :: w(n), v(2:), out(n)
    real, optional :: extra
    real :: automatic(0:n)
    integer :: i, k
    !$acc parallel loop gang private(w, automatic) firstprivate(v) num_gangs(2)
    do i = 1, n
      do k = 1, n
        w(k) = k * i
      end do
      automatic(0) = v(2)
      automatic(1:) = w
      out(i) = sum(automatic) + lbound(v, 1) + lbound(automatic, 1)
      if (present(extra)) out(i) = out(i) + extra
    end do
  end subroutine
end module

program copies
  use shapes
  implicit none
  type(point) :: p, q
  real :: out(3), w(3), v(4), table(-1:2), m(2, 3)
  real, allocatable :: heap(:), never(:), scalar
  real, pointer :: view(:)
  real, target :: columns(2, 3)
  complex :: z
  integer :: i, k

  w = -1
  v = [1, 2, 3, 4]
  call dummies(3, w, v(4:1:-2), out)
  print '(a, *(f6.1))', 'dummies', out
  call dummies(3, w, v, out, 0.5)
  print '(a, *(f6.1))', 'optional', out

  q = point(1, [2, 3])
  z = (1, 2)
  !$acc parallel loop private(p, scratch) firstprivate(q, z)
  do i = 1, 3
    p = q
    p%x = p%x * i
    scratch = [p%x, p%y]
    out(i) = sum(scratch) + aimag(z)
  end do
  print '(a, *(f6.1))', 'derived type', out

  table = [10, 20, 30, 40]
  !$acc parallel loop firstprivate(table(0:2)) private(m(:, 2))
  do i = 1, 3
    m(:, 2) = table(i - 1)
    out(i) = m(1, 2) + m(2, 2)
  end do
  print '(a, *(f6.1))', 'sections', out

  allocate (heap(0:1), scalar)
  heap = [5, 6]
  scalar = 3
  !$acc parallel loop firstprivate(heap, scalar)
  do i = 1, 3
    out(i) = heap(0) * i + heap(1) + scalar
  end do
  print '(a, *(f6.1))', 'firstprivate allocatable', out
  !$acc parallel loop private(heap, scalar)
  do i = 1, 3
    heap = [i, 2 * i]
    scalar = i
    out(i) = heap(0) + heap(1) + size(heap) + scalar
  end do
  print '(a, *(f6.1))', 'private allocatable', out
  !$acc parallel loop private(never)
  do i = 1, 3
    allocate (never(i))
    never = 1
    out(i) = sum(never)
    deallocate (never)
  end do
  print '(a, *(f6.1))', 'allocated in the loop', out

  columns = reshape([1, 2, 3, 4, 5, 6], [2, 3])
  !$acc parallel loop private(view)
  do i = 1, 3
    view => columns(:, i)
    out(i) = sum(view)
  end do
  print '(a, *(f6.1))', 'private pointer', out

  !$acc parallel private(w) num_gangs(2)
  !$acc loop gang
  do i = 1, 3
    !$acc loop vector
    do k = 1, 3
      w(k) = i + k
    end do
    out(i) = sum(w)
  end do
  !$acc end parallel
  print '(a, *(f6.1))', 'shared by lanes', out

  !$acc parallel
  !$acc loop gang private(heap)
  do i = 1, 3
    !$acc loop vector private(w)
    do k = 0, 1
      w = i
      heap(k) = w(1) + w(3)
    end do
    out(i) = sum(heap)
  end do
  !$acc end parallel
  print '(a, *(f6.1))', 'on inner loops', out

  !$acc parallel loop
  do i = 1, 3
    block
      real :: local(i + 1)
      local = i
      out(i) = sum(local)
    end block
  end do
  print '(a, *(f6.1))', 'block', out
end program
