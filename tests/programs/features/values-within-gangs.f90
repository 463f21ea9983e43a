! Private arrays and reduction variables whose uses give one result under every schedule, and sufficient arguments.
module helpers
  implicit none
  integer, parameter :: n = 300
  type cell
    integer :: position(4), velocity(4)
  end type
contains
  subroutine update(total, term, uses_maximum)
    !$acc routine seq
    integer :: total, term
    logical :: uses_maximum
    if (uses_maximum) then
      total = max(total, term)
    else
      total = total + term
    end if
  end subroutine

  integer function combine(left, right, uses_maximum)
    !$acc routine seq
    integer, value :: left, right
    logical, value :: uses_maximum
    if (uses_maximum) then
      combine = max(left, right)
    else
      combine = left + right
    end if
  end function

  subroutine fill(values, count, used_count, value)
    !$acc routine seq
    integer :: count, used_count, value
    integer, optional :: values(count)
    if (present(values)) values(:used_count) = value
  end subroutine

  subroutine fill_tail(values, count)
    integer :: count, values(count)
    call fill(values(2), count - 1, count - 1, 9)
  end subroutine

  integer function sum_matrix(values, row_count, column_count)
    integer :: row_count, column_count, values(row_count, column_count)
    sum_matrix = sum(values)
  end function
end module

program values_within_gangs
  use helpers
  implicit none
  integer :: a(n), b(n), c(n), work(n), bins(0:2), counts(0:2), pair(2), total, other, largest, i, j
  integer :: table(4, 3)
  type(cell) :: cells(2)

  a = [(i, i = 1, n)]
  counts = 0
  !$acc parallel private(bins)
  bins = 0
  do j = 1, 2
    !$acc loop gang
    do i = 1, n
      call update(bins(mod(i, 3)), j, .false.)
    end do
  end do
  do j = 0, 2
    !$acc atomic
    counts(j) = counts(j) + bins(j)
  end do
  !$acc end parallel
  print '(*(i0, :, 1x))', counts

  ! Each iteration writes its workspace before it reads it.
  !$acc parallel private(pair)
  !$acc loop gang
  do i = 1, n
    pair = [a(i), 1]
    b(i) = pair(1) + pair(2)
  end do
  !$acc loop gang
  do i = 1, n
    pair = [a(i), 1]
    c(i) = pair(1) - pair(2)
  end do
  !$acc end parallel
  print '(*(i0, :, 1x))', sum(b), sum(c)

  ! Each iteration restores its workspace.
  !$acc parallel private(bins)
  bins = 0
  !$acc loop gang
  do i = 1, n
    bins(mod(i, 3)) = 1
    b(i) = bins(0)
    bins(mod(i, 3)) = 0
  end do
  !$acc loop gang
  do i = 1, n
    c(i) = bins(1) + 2
  end do
  !$acc end parallel
  print '(*(i0, :, 1x))', sum(b), sum(c)

  !$acc parallel private(work)
  !$acc loop gang(static:1)
  do i = 1, n
    work(i) = a(i)
  end do
  !$acc loop gang(static:1)
  do i = 1, n
    b(i) = 2 * work(i)
  end do
  !$acc end parallel
  print '(i0)', sum(b)

  total = 0
  other = 0
  largest = 0
  !$acc parallel loop reduction(+:total, other) reduction(max:largest) private(pair)
  do i = 1, n
    call update(total, a(i), .false.)
    call update(largest, a(i), .true.)
    call update(b(i), a(i), .false.)
    other = combine(other, 2, .false.)
    pair(1) = total
    pair(2) = a(i)
    c(i) = pair(2)
    total = pair(1) + 1
  end do
  print '(*(i0, :, 1x))', total, other, largest

  ! An element is associated with the rest of its array, and a dummy may be larger where it is not accessed.
  table = 0
  call fill(table(3, 1), 10, 10, 1)
  call fill(table(:, 3), 6, 4, 2)
  call fill_tail(table(1:3, 2), 3)
  !$acc parallel loop copyout(cells)
  do i = 1, 2
    call fill(cells(i)%position, 4, 4, i)
    call fill(cells(i)%velocity, 4, 1, 0)
    call fill(cells(i)%velocity(2), 3, 3, 5)
  end do
  print '(*(i0, :, 1x))', table, cells
  print '(*(i0, :, 1x))', sum_matrix(table(:, 2:3), 2, 4), sum_matrix(table(2:1, 1), 0, 5)
end program
