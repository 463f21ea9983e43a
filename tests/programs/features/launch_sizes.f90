! Correct for every launch size, although each region resembles a race or an invalid reduction.
module indices
  integer :: k, step
end module

program launch_sizes
  use indices
  implicit none
  integer, parameter :: n = 300, m = 4
  integer :: a(n), b(n), c(n), grid(n, m), copy(n, m), rows(m), counts(3), i, j
  integer :: total, part, temporary, largest, picked, unused, flag, ticket, next, cached, last_key
  real :: peak
  logical :: found, all_positive

  a = [(mod(7 * i, 11), i = 1, n)]
  grid = reshape([(mod(i, 5), i = 1, n * m)], [n, m])

  ! Chunks of one size go to the same gangs, whatever the trip counts.
  !$acc parallel
  !$acc loop gang(static:4)
  do i = 1, n
    b(i) = a(i)
  end do
  !$acc loop gang(static:4)
  do i = 1, n - 4
    c(i) = b(i - mod(i - 1, 4))
  end do
  !$acc end parallel
  print '(I0)', sum(c(:n - 4))

  !$acc parallel
  !$acc loop gang(static:*) vector collapse(2)
  do j = 1, m
    do i = 1, n
      copy(i, j) = grid(i, j)
    end do
  end do
  !$acc loop gang(static:*) vector collapse(2)
  do j = 1, m
    do i = 1, n
      copy(i, j) = copy(i, j) + j
    end do
  end do
  !$acc end parallel
  print '(I0)', sum(copy)

  ! Loops on separate data, and a redundant store that each gang reads back.
  !$acc parallel
  counts(1) = 2
  !$acc loop
  do i = 1, n
    b(i) = counts(1) * a(i)
  end do
  !$acc loop
  do i = 1, n
    c(i) = a(n + 1 - i)
  end do
  !$acc end parallel
  !$acc parallel loop auto
  do i = 1, n
    b(i) = b(i) + c(i)
  end do
  print '(I0)', sum(b)

  ! Each gang adds its own partial sum.
  total = 0
  part = 0
  !$acc parallel copy(total)
  !$acc loop gang
  do i = 1, n
    part = part + a(i)
  end do
  !$acc atomic update
  total = total + part
  part = 0
  !$acc end parallel
  print '(I0)', total

  ! Only the gang with the first ticket increments.
  next = 0
  !$acc parallel num_gangs(3) copy(next) private(ticket)
  !$acc atomic capture
  ticket = next
  next = next + 1
  !$acc end atomic
  if (ticket == 0) counts(1) = counts(1) + 1
  !$acc end parallel
  print '(I0)', counts(1)

  ! A gang caches a value across its iterations.
  last_key = -1
  !$acc parallel loop gang firstprivate(last_key) private(temporary)
  do i = 1, n
    if (i / 10 /= last_key) last_key = i / 10
    temporary = i / 10
    b(i) = temporary
  end do
  print '(I0)', sum(b)

  total = 0
  largest = -1
  picked = 0
  peak = 0
  found = .false.
  all_positive = .true.
  counts = 0
  !$acc parallel loop reduction(+:total, picked, counts, unused) reduction(max:largest, peak) &
  !$acc   reduction(.or.:found) reduction(.and.:all_positive)
  do i = 1, n
    temporary = total + a(i)
    total = temporary
    call add_to(total, 1)
    total = add(total, 2)
    if (i == 17) picked = a(i)
    counts(mod(i, 3) + 1) = counts(mod(i, 3) + 1) + 1
    counts = counts + 1
    unused = unused + 1
    if (.not. largest >= a(i)) largest = a(i)
    peak = merge(real(a(i)), peak, a(i) > peak)
    if (.not. found) found = a(i) == 10
    if (a(i) == 0) all_positive = .false.
  end do
  print '(*(G0,:,1X))', total, picked, counts, largest, nint(peak), found, all_positive

  rows = 0
  !$acc parallel loop gang reduction(+:rows)
  do i = 1, n
    !$acc loop vector
    do j = 1, m
      rows(j) = rows(j) + grid(i, j)
    end do
  end do
  print '(I0)', sum(rows)

  ! The variable of a DO is private, even in a module.
  !$acc parallel loop
  do i = 1, n
    do k = 1, m
      if (grid(i, k) == 0) exit
    end do
    do step = 1, a(i)
    end do
    b(i) = k + step
  end do
  print '(I0)', sum(b)

  ! A name that is a temporary at two levels, and a flag that lanes set to one value.
  !$acc parallel loop gang private(flag)
  do j = 1, m
    cached = j
    rows(j) = cached
    flag = 0
    !$acc loop vector
    do i = 1, n
      cached = grid(i, j)
      if (cached == 4) flag = 1
    end do
    cached = flag
    rows(j) = rows(j) + cached
  end do
  print '(I0)', sum(rows)

  flag = 0
  !$acc kernels copy(flag)
  !$acc loop independent
  do i = 1, n
    temporary = a(i)
    if (temporary > 2) flag = 1
  end do
  !$acc end kernels
  print '(I0)', flag
contains
  subroutine add_to(variable, term)
    !$acc routine seq
    integer, intent(inout) :: variable
    integer, intent(in) :: term
    variable = variable + term
  end subroutine
  integer function add(first, second)
    !$acc routine seq
    integer, intent(in) :: first, second
    add = first + second
  end function
end program
