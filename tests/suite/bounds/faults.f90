! The command argument selects one faulty case. Its `expect` comment has the kind and the message of the first finding.
module fault_support
  implicit none
  type cell
    integer :: position(0:2) = 0, velocity(3) = 0
    integer, allocatable :: history(:)
    integer, pointer :: link(:) => null()
    integer, pointer, contiguous :: packed(:) => null()
  end type
contains
  integer function read_explicit(values, n, i, j)
    !$acc routine seq
    integer :: n, values(0:n, n), i, j
    read_explicit = values(i, j)  ! expect 2 out-of-bounds: `values(3,1)` is out of bounds: subscript 3 of dimension 1 is not in 0:2
  end function

  subroutine clear_vector(values, n)
    !$acc routine seq
    integer :: n, values(n), i
    do i = 1, n
      values(i) = 0  ! expect 47 out-of-bounds: `values(4)` is out of bounds: the actual argument is smaller than the dummy
    end do
  end subroutine

  subroutine clear_matrix(values, n)
    integer :: n, values(n, 2)
    values(1, 1) = 0
    values(n, 2) = 0  ! expect 48 out-of-bounds: `values(3,2)` is out of bounds: the actual argument is smaller
  end subroutine

  integer function sum_vector(values, n)
    integer :: n, values(n)
    sum_vector = sum(values)  ! expect 49 out-of-bounds: `values` is out of bounds: the actual argument is smaller
  end function

  subroutine forward_tail(values)
    integer :: values(3)
    call clear_section(values(2), 3)
  end subroutine

  subroutine clear_section(values, n)
    integer :: n, values(n)
    values(2:n) = 0  ! expect 50 out-of-bounds: `values` is out of bounds: the actual argument is smaller
  end subroutine

  subroutine clear_element(values, i)
    integer :: values(3), i
    values(i) = 0  ! expect 51 out-of-bounds: `values(4)` is out of bounds: subscript 4 of dimension 1 is not in 1:3
  end subroutine

  integer function read_assumed_shape(values, i)
    integer :: values(2:, :), i
    read_assumed_shape = values(i, 2)  ! expect 3 out-of-bounds: subscript 1 of dimension 1 is not in 2:3
  end function

  integer function read_assumed_size(values, i, j)
    integer :: values(2, 3:*), i, j
    read_assumed_size = values(i, 3)  ! expect 4 out-of-bounds: subscript 3 of dimension 1 is not in 1:2
    read_assumed_size = values(1, j)  ! expect 5 out-of-bounds: subscript 2 of dimension 2 is not in 3:*
  end function

  integer function sum_dummy(values)
    integer :: values(:)
    sum_dummy = sum(values)  ! expect 31 program-error: `values` is used while its actual argument is not allocated
  end function

  subroutine clear_prefix(text, n)
    character(*) :: text
    integer :: n
    text(:n) = ''  ! expect 18 out-of-bounds: a substring of `text` is out of bounds: position 6 is not in 1:5
  end subroutine

  subroutine read_after_block()
    integer, pointer :: element
    block
      integer, target :: scratch(4)
      !$acc declare create(scratch)
      scratch = 1
      element => scratch(1)
    end block
    print *, element  ! expect 36 use-after-free: after its memory was freed
  end subroutine

  subroutine fill_on_device(values, n)
    integer :: n, values(n)
    !$acc serial  ! expect 40 out-of-bounds: `values` is out of bounds
    values(1) = 0
    !$acc end serial
  end subroutine
end module

program faults
  use fault_support
  use openacc
  implicit none
  integer, target :: grid(40, 4), first(4), second(4)
  integer :: permutation(40), i, j, four, total, status
  integer, allocatable :: table(:, :), missing(:)
  integer, pointer :: view(:)
  integer, pointer, contiguous :: packed(:)
  character(5) :: words(2)
  character(:), allocatable :: line
  type(cell) :: cells(3)
  common /pair/ first, second
  logical :: is_done

  call get_command_argument(1, words(1))
  read (words(1), *) i
  grid = 1
  first = 1
  second = 1
  four = 4
  words = 'abcde'
  allocate (table(-1:2, 3), source=0)
  view => grid(1:4, 1)
  select case (i)
  case (1)
    total = grid(40 + four, 1)  ! expect 1 out-of-bounds: `grid(44,1)` is out of bounds: subscript 44 of dimension 1 is not in 1:40
  case (2)
    !$acc serial copyout(total)
    total = read_explicit(grid, 2, 3, 1)
    !$acc end serial
  case (3)
    total = read_assumed_shape(grid(1:2, :), 1)
  case (4)
    total = read_assumed_size(grid, 3, 3)
  case (5)
    total = read_assumed_size(grid(1, 2), 1, 2)
  case (6)
    table(2 - four, 2) = 1  ! expect 6 out-of-bounds: subscript -2 of dimension 1 is not in -1:2
  case (7)
    view(four + 1) = 1  ! expect 7 out-of-bounds: `view(5)` is out of bounds: subscript 5 of dimension 1 is not in 1:4
  case (8)
    cells(2)%position(four - 1) = 1  ! expect 8 out-of-bounds: `cells(2)%position(3)` is out of bounds
  case (9)
    first(four + 1) = 1  ! expect 9 out-of-bounds: `first(5)` is out of bounds
  case (10)
    !$acc parallel loop collapse(2)
    do j = 1, 3
      do i = 1, 40
        grid(i + j / 3, j) = 0  ! expect 10 out-of-bounds: `grid(41,3)` is out of bounds
      end do
    end do
  case (11)
    permutation = [(mod(7 * i, 41), i = 1, 40)]
    permutation(33) = 0
    do i = 1, 40
      if (i /= 20) grid(permutation(i), 2) = i  ! expect 11 out-of-bounds: `grid(0,2)` is out of bounds
    end do
  case (12)
    total = sum(grid(38:37 + four, 1))  ! expect 12 out-of-bounds: a section of `grid` is out of bounds: subscript 41 of dimension 1
  case (13)
    table(2:2 - four:-2, 2) = 0  ! expect 13 out-of-bounds: subscript -2 of dimension 1 is not in -1:2
  case (14)
    table(four, 1:2) = 0  ! expect 14 out-of-bounds: subscript 4 of dimension 1 is not in -1:2
  case (15)
    total = sum_dummy(table(0:3, 1))  ! expect 15 out-of-bounds: a section of `table` is out of bounds: subscript 3 of dimension 1
  case (16)
    total = sum(cells%position(four))  ! expect 16 out-of-bounds: member `position` of `cells` is out of bounds: subscript 4 of dimension 1 is not in 0:2
  case (17)
    grid([1, 37 + four], 1) = 0  ! expect 17 out-of-bounds: subscript 41 of dimension 1 is not in 1:40
  case (18)
    call clear_prefix(words(1), 6)
  case (19)
    words(2)(four - 4:2) = 'x'  ! expect 19 out-of-bounds: position 0 is not in 1:5
  case (20)
    words(:)(2:four + 2) = 'x'  ! expect 20 out-of-bounds: position 6 is not in 1:5
  case (21)
    line = 'abc'
    print *, line(3:4)  ! expect 21 out-of-bounds: a substring of `line` is out of bounds: position 4 is not in 1:3
  case (22)
    first = second + grid(1:four - 1, 1)  ! expect 22 out-of-bounds: `grid` is out of bounds: it has too few elements
  case (23)
    allocate (table(2, 2))  ! expect 23 program-error: ALLOCATE of `table`, which is already allocated
  case (24)
    deallocate (missing)  ! expect 24 program-error: DEALLOCATE of `missing`, which is not allocated
  case (25)
    allocate (cells(1)%history(2))
    allocate (cells(1)%history(2))  ! expect 25 program-error: ALLOCATE of `cells%history`, which is already allocated
  case (26)
    deallocate (table)
    !$acc kernels
    total = maxval(table)  ! expect 26 program-error: `table` is used while it is not allocated
    !$acc end kernels
  case (27)
    print *, missing + 1  ! expect 27 program-error: `missing` is used while it is not allocated
  case (28)
    missing(:) = 0  ! expect 28 program-error: `missing` is used while it is not allocated
  case (29)
    total = size(missing)  ! expect 29 program-error: `missing` is used while it is not allocated
  case (30)
    nullify (view)
    print *, view  ! expect 30 program-error: `view` is used while it is not associated
  case (31)
    total = sum_dummy(missing)
  case (32)
    missing(1) = 0  ! expect 32 program-error: `missing(1)` through a null pointer
  case (33)
    nullify (view)
    view = 0  ! expect 33 program-error: is not allocated or associated
  case (34)
    packed => grid(1:four:four - 2, 1)  ! expect 34 program-error: the `contiguous` pointer `packed` is associated with a target that is not contiguous
  case (35)
    view => grid(1, :)
    cells(1)%packed => view  ! expect 35 program-error: the `contiguous` pointer `cells%packed`
    total = cells(1)%packed(2)
  case (36)
    call read_after_block()
  case (37)
    !$acc serial copy(view, second)
    view => second  ! expect 37 nonportable: device code changes the target of `view`
    !$acc end serial
  case (38)
    cells(1)%link => first
    !$acc serial copyin(cells, cells(1)%link)
    cells(1)%link(1:2) => cells(1)%link  ! expect 38 nonportable: device code changes the target of `cells
    !$acc end serial
  case (39)
    !$acc enter data copyin(first)
    !$acc set device_num(1)
    !$acc update self(first)  ! expect 39 not-present: `first` is not present on device 1, but is on device 0
  case (40)
    !$acc data copy(table)
    call fill_on_device(table, 13)
    !$acc end data
  case (41)
    !$acc enter data copyin(first)  ! expect 41 leaked-mapping: `first` is still on the device
    stop 3
  case (42)
    do j = 1, 12
      !$acc kernels async(1)
      first = j
      !$acc end kernels
      is_done = acc_async_test(1)
    end do
    is_done = acc_async_test_all()
    is_done = acc_async_test_device(1, 0)
    is_done = acc_async_test_all_device(0)
    print *, first  ! expect 42 async-race: `first`
  case (43)
    !$acc kernels async(1)
    first = 2
    !$acc end kernels
    !$acc kernels async(2)
    table = 2
    !$acc end kernels
    status = acc_wait_any(2, [1, 2])
    print *, first(1), table(1, 1)  ! expect 43 async-race: `table(1,1)`
  case (44)
    block
      integer, target :: scratch(four)
      scratch = 1
      view => scratch
    end block
    total = sum(view)  ! expect 44 use-after-free: after its memory was freed
  case (45)
    !$acc enter data copyin(table(-1:four, 2))  ! expect 45 out-of-bounds: a section of `table` is out of bounds: subscript 4 of dimension 1 is not in -1:2
  case (46)
    !$acc data copy(cells)
    !$acc update self(cells(2)%velocity(four - 4:2))  ! expect 46 out-of-bounds: subscript 0 of dimension 1 is not in 1:3
    !$acc end data
  case (47)
    !$acc parallel loop copy(cells)
    do j = 1, 2
      call clear_vector(cells(j)%position, four)
    end do
  case (48)
    call clear_matrix(table(:, 1), 3)
  case (49)
    total = sum_vector(table(-1:four - 3, 1), four)
  case (50)
    call forward_tail(cells(1)%position)
  case (51)
    call clear_element(cells(1)%position(four - 3), four)
  end select
end program
