! Each reduction gives a result that depends on the number of threads.
program invalid_reductions
  implicit none
  integer, parameter :: n = 300, m = 4
  integer :: a(n), b(n), grid(n, m), rows(m), counts(4), i, j, total, largest, location, temporary, undefined
  real :: lowest
  logical :: found

  a = [(mod(7 * i, 11), i = 1, n)]
  grid = 1
  total = 0
  largest = 0
  location = 0
  lowest = 0
  counts = 0
  found = .false.
  !$acc parallel loop reduction(+:total) reduction(max:largest) reduction(.or.:found)
  do i = 1, n
    if (a(i) == 3) total = 1  ! expect: invalid-reduction
    largest = a(i)  ! expect: invalid-reduction
    found = a(i) == 3  ! expect: invalid-reduction
  end do

  !$acc parallel loop reduction(+:total, counts) reduction(max:largest) reduction(min:lowest) reduction(.or.:found)
  do i = 1, n
    total = a(i) - total  ! expect: invalid-reduction
    largest = min(largest, a(i))  ! expect: invalid-reduction
    if (a(i) > lowest) lowest = a(i)  ! expect: invalid-reduction
    found = found .and. a(i) > 0  ! expect: invalid-reduction
    counts(2) = 2 * counts(2) + 1  ! expect: invalid-reduction
  end do

  !$acc parallel loop reduction(+:total, location)
  do i = 1, n
    total = total + 1
    b(total) = i  ! expect: invalid-reduction
    temporary = location + 1  ! expect: invalid-reduction
    a(i) = temporary
  end do

  !$acc kernels loop reduction(+:total)
  do i = 1, n
    if (total < 10) total = total + 1  ! expect: invalid-reduction
  end do

  !$acc parallel loop reduction(max:largest, location)
  do i = 1, n
    if (a(i) > largest) then  ! expect: invalid-reduction
      largest = a(i)
      location = i
    end if
  end do

  !$acc parallel loop gang reduction(+:total)
  do j = 1, m
    !$acc loop vector reduction(max:total)  ! expect: invalid-reduction
    do i = 1, n
      total = max(total, grid(i, j))
    end do
  end do

  !$acc parallel loop reduction(max:largest)
  do j = 1, m
    !$acc loop
    do i = 1, n
      if (grid(i, j) > largest) largest = grid(i, j)  ! expect: invalid-reduction
    end do
  end do

  !$acc parallel loop gang reduction(+:counts)
  do j = 1, m
    !$acc loop vector
    do i = 1, n
      counts(grid(i, j)) = counts(grid(i, j)) + 1  ! expect: loop-race
    end do
  end do

  !$acc parallel loop gang reduction(+:total)
  do j = 1, m
    call add_column(total, grid(:, j))
  end do

  !$acc parallel loop gang copy(total)
  do j = 1, m
    !$acc loop vector reduction(+:total)  ! expect: invalid-reduction
    do i = 1, n
      total = total + grid(i, j)
    end do
  end do

  !$acc parallel copy(total)
  !$acc loop reduction(+:total)
  do i = 1, n
    total = total + a(i)
  end do
  rows(1) = total  ! expect: invalid-reduction
  !$acc end parallel

  !$acc parallel reduction(+:total)
  !$acc loop
  do i = 1, n
    total = total + a(i)  ! expect: nonportable
  end do
  !$acc end parallel

  !$acc parallel loop reduction(+:undefined)
  do i = 1, n
    undefined = undefined + 1
  end do
  if (undefined > 0) rows(1) = 0  ! expect: uninitialized
contains
  subroutine add_column(total, column)
    !$acc routine vector
    integer :: total, column(n), i
    !$acc loop vector
    do i = 1, n
      total = total + column(i)  ! expect: loop-race
    end do
  end subroutine
end program
