! Designators and allocations that the checks of subscripts and of allocation status must accept.
module legal_support
  implicit none
  type record
    integer, allocatable :: items(:)
    integer, pointer :: link(:) => null()
    character(4) :: label = 'none'
  end type
contains
  integer function sum_legacy(vector, matrix, text, n)
    integer :: n, vector(1), matrix(2, 1)
    character :: text
    !$acc data copyin(vector(1:n), matrix(:, 1:n), matrix(n + 1:n, 1))
    !$acc end data
    sum_legacy = vector(n) + sum(vector(2:n)) + matrix(2, n) + read_hosted() + len_trim(text(1:n - 2))
  contains
    integer function read_hosted()
      read_hosted = vector(n)
    end function
  end function

  integer function sum_sequence(values)
    integer :: values(7)
    sum_sequence = sum(values)
  end function

  integer function sum_optional(values, mask)
    integer :: values(:)
    logical, optional :: mask(:)
    sum_optional = sum(values, mask=mask)
  end function

  elemental integer function add_optional(value, increment)
    integer, intent(in) :: value
    integer, intent(in), optional :: increment
    add_optional = value
    if (present(increment)) add_optional = value + increment
  end function

  subroutine resize(values, n)
    integer, allocatable, intent(out) :: values(:)
    integer :: n
    allocate (values(n))
    values = n
  end subroutine

  subroutine count_in_blocks(total)
    integer :: total
    outer: block
      integer :: counts(2)
      !$acc declare create(counts)
      block
        integer :: steps(2)
        !$acc declare create(steps)
        !$acc serial copy(total)
        counts = 1
        steps = 2
        total = total + sum(counts + steps)
        !$acc end serial
      end block
    end block outer
  end subroutine
end module

program legal_subscripts
  use legal_support
  implicit none
  integer, target :: grid(4, 5), row(1, 3)
  integer :: i, n, status, totals(20)
  integer, allocatable :: missing(:), empty(:), scratch(:), table(:, :)
  logical, allocatable :: no_mask(:)
  integer, pointer :: null_view(:), other_view(:)
  integer, pointer, contiguous :: packed(:)
  character(6) :: text
  type(record), target :: original, copy

  grid = reshape([(i, i = 1, 20)], [4, 5])
  row = 1
  n = 3
  text = 'abcdef'
  print '(I0)', sum_legacy(grid, grid, text, n), sum_sequence(grid(3, 2)), sum(row(1, 1:3))

  ! An empty section or substring may have any bounds, and a triplet may overshoot.
  allocate (table(2, 2), source=1)
  print '(I0)', sum(grid(n + 6:n, 1)), sum(table(9:8, 1)), sum(grid(n:n - 1, n + 9)), sum(grid(1:n + 3:n, 2))
  print '(I0)', sum(grid(4:n - 4:-n, 1)), len(text(n + 9:n)), len_trim(text(n - 3:-1)), len_trim(text(n + 3:))
  allocate (empty(5:n))
  empty(:) = empty + 1
  print '(I0)', sum(empty), size(empty), sum_optional(empty)

  ! An unallocated variable is an absent argument, and may be in a clause or a selector.
  print '(I0)', sum_optional(grid(:, 1), no_mask), sum(grid(:, 1), mask=no_mask), add_optional(row(1, :), missing)
  if (allocated(missing) .and. size(missing) > 0) error stop 1
  original = record(missing)
  copy = original
  null_view => null()
  other_view => null_view
  packed => null_view
  !$acc data copy(missing, null_view) create(missing(:), original%items)
  !$acc end data

  deallocate (missing, stat=status)
  print '(L1)', status /= 0
  allocate (table(1, 1), stat=status)
  print '(L1)', status /= 0
  call resize(missing, 2)
  call resize(missing, 3)
  call move_alloc(missing, empty)
  allocate (missing(1))

  ! A section of one element, or of none, is contiguous whatever its stride is.
  packed => grid(1:n - 2:n, 1)
  packed => grid(:, n)
  original%link => grid(1, :)
  print '(I0)', packed(2), original%link(2)

  ! Private pointers and allocatables belong to the device.
  other_view => grid(:, 1)
  !$acc parallel loop private(scratch, other_view) copyin(grid) copyout(totals)
  do i = 1, 20
    allocate (scratch(i))
    scratch = 1
    other_view => grid(:, 1 + mod(i, 5))
    totals(i) = sum(scratch) + other_view(1)
    deallocate (scratch)
  end do

  ! Only the iterations that execute a reference have valid subscripts.
  do i = 1, 20
    if (i > 16) totals(i) = totals(i) + grid(i - 16, 1)
    totals(i) = totals(i) + sum(grid(i:4, 2))
  end do
  call count_in_blocks(totals(1))
  print '(I0)', sum(totals)
end program
