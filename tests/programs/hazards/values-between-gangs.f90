! Each region uses a value that only one gang or thread has: a private one of another gang loop, or a partial result.
module helpers
  implicit none
  integer, parameter :: n = 300
contains
  subroutine copy_value(source, target)
    !$acc routine seq
    integer :: source, target
    target = source  ! expect: invalid-reduction
  end subroutine

  subroutine store_twice(source, target)
    !$acc routine seq
    integer, value :: source
    integer :: target
    target = 2 * source
  end subroutine

  integer function negate(source)
    !$acc routine seq
    integer :: source
    negate = -source  ! expect: invalid-reduction
  end function

  subroutine update(total, term, uses_product)
    !$acc routine seq
    integer :: total, term
    logical :: uses_product
    if (uses_product) then
      total = total * term  ! expect: invalid-reduction
    else
      total = total + term
    end if
  end subroutine

  subroutine forward_update(total, term)
    !$acc routine seq
    integer :: total, term
    call update(total, term, .true.)
  end subroutine

  subroutine add_term(partial, term)
    !$acc routine seq
    integer :: partial, term
    partial = partial + term  ! expect: invalid-reduction
  end subroutine

  subroutine assign_term(total, term)
    !$acc routine seq
    integer :: total, term
    total = term  ! expect: invalid-reduction
  end subroutine

  subroutine reverse(a, b)
    !$acc routine gang
    integer :: a(n), b(n), work(n), i
    !$acc loop gang
    do i = 1, n
      work(i) = a(i)
    end do
    !$acc loop gang
    do i = 1, n
      b(i) = work(n + 1 - i)  ! expect: gang-race
    end do
  end subroutine
end module

program values_between_gangs
  use helpers
  implicit none
  integer :: a(n), b(n), grid(2, n), work(n), pair(2), counts(2), total, last, i, j
  integer, allocatable :: buffer(:)

  a = [(mod(7 * i, 11), i = 1, n)]
  allocate (buffer(n))
  !$acc parallel private(work)
  !$acc loop gang vector
  do i = 1, n
    work(i) = a(i)
  end do
  !$acc loop gang vector
  do i = 1, n - 1
    b(i) = work(i + 1)  ! expect: gang-race
  end do
  !$acc end parallel

  !$acc parallel private(buffer)
  !$acc loop gang
  do i = 1, n
    buffer(i) = a(i)
  end do
  !$acc loop gang
  do i = 1, n
    buffer(i) = 2 * buffer(i)  ! expect: nonportable
    b(i) = buffer(i)
  end do
  !$acc end parallel

  pair = 0
  !$acc parallel firstprivate(pair)
  !$acc loop gang
  do i = 1, n
    pair(1) = pair(1) + a(i)
  end do
  !$acc loop gang
  do i = 1, n
    b(i) = sum(pair)  ! expect: gang-race
  end do
  !$acc end parallel

  !$acc parallel private(last)
  !$acc loop gang
  do i = 1, n
    last = a(i)  ! expect: gang-race
  end do
  !$acc loop gang
  do i = 1, n
    b(i) = last
  end do
  !$acc end parallel

  !$acc parallel
  call reverse(a, b)
  !$acc end parallel

  total = 1
  !$acc parallel loop reduction(+:total) private(pair)
  do i = 1, n
    total = total + a(i)
    pair(1) = total  ! expect: invalid-reduction
    pair(2) = 0
    b(i) = pair(1)
    do j = 1, 2
      pair(j) = j * total  ! expect: invalid-reduction
    end do
    grid(:, i) = pair
  end do

  counts = 0
  !$acc parallel loop reduction(+:counts)
  do i = 1, n
    counts(1) = counts(1) + a(i)
    b(i) = sum(counts)  ! expect: invalid-reduction
    grid(:, i) = counts  ! expect: invalid-reduction
  end do

  !$acc parallel loop reduction(+:total)
  do i = 1, n
    total = total + a(i)
    call copy_value(total, b(i))
    call store_twice(total, grid(1, i))  ! expect: invalid-reduction
    grid(2, i) = negate(total)
  end do

  !$acc parallel loop reduction(+:total)
  do i = 1, n
    call forward_update(total, a(i))
  end do

  !$acc parallel loop reduction(+:total)
  do i = 1, n
    call assign_term(total, a(i))
  end do

  !$acc parallel loop gang reduction(+:total)
  do j = 1, 2
    !$acc loop vector
    do i = 1, n
      call add_term(total, a(i))
    end do
  end do
end program
