! `declare` in a module, a procedure and a block, with each clause (DEC-1 to DEC-7).
module tables
  implicit none
  integer :: weights(3) = [1, 2, 3], offset, linked(3), resident(3)
  integer, allocatable :: heap(:), linked_heap(:)
  integer, pointer :: pointed(:)
  integer, parameter :: primes(3) = [2, 3, 5]
  type :: bag
    integer, allocatable :: items(:)
  end type
  type(bag) :: shared
  type(bag), allocatable :: bags(:)
  !$acc declare copyin(weights) create(offset, heap, pointed, shared, bags) link(linked, linked_heap) device_resident(resident)
contains
  integer function lookup(i)
    !$acc routine seq
    integer, value :: i
    lookup = weights(i) + offset + heap(i) + linked(i) + linked_heap(i) + resident(i) + primes(i) + pointed(i) + shared%items(i) &
             + bags(1)%items(i)
  end function
end module

module procedures
  implicit none
contains
  subroutine region(a, b, n)
    integer, intent(in) :: n, a(n)
    integer, intent(out) :: b(n)
    integer :: work(n), i
    !$acc declare copyin(a) copyout(b) create(work)
    !$acc parallel loop
    do i = 1, n
      work(i) = 2 * a(i)
    end do
    call inner(work, b)
    if (n > 2) return
    !$acc kernels
    b = -b
    !$acc end kernels
  end subroutine

  subroutine inner(a, b)
    integer :: a(:), b(:)
    !$acc declare present(a, b)
    !$acc kernels
    b = a + 1
    !$acc end kernels
  end subroutine

  integer function local_allocatable(n, free) result(total)
    integer, intent(in) :: n
    logical, intent(in) :: free
    integer, allocatable :: work(:)
    integer :: i, status
    !$acc declare create(work)
    allocate (work(n), stat=status)
    !$acc parallel loop present(work)
    do i = 1, n
      work(i) = i
    end do
    !$acc update self(work)
    total = sum(work)
    if (free) deallocate (work)
  end function

  recursive integer function depth(n) result(total)
    integer, intent(in) :: n
    integer :: mine(1)
    !$acc declare create(mine)
    !$acc serial
    mine(1) = n
    !$acc end serial
    total = 0
    if (n > 0) total = depth(n - 1)
    !$acc update self(mine)
    total = total + mine(1)
  end function

  subroutine with_block(a)
    integer :: a(3)
    !$acc declare copy(a)
    !$acc kernels present(a)
    a = a + 1
    !$acc end kernels
    block
      integer :: t(3)
      !$acc declare create(t)
      !$acc kernels present(t)
      t = a
      a = a + t
      !$acc end kernels
    end block
  end subroutine
end module

program scopes
  use tables
  use procedures
  implicit none
  integer :: out(3), i, round

  offset = 10
  linked = 1000
  allocate (pointed(3), shared%items(3), bags(1))
  allocate (bags(1)%items(3), linked_heap(3))
  linked_heap = 4000000
  pointed = 0
  shared%items = 20000
  bags(1)%items = 300000
  !$acc update device(offset, pointed, bags)
  !$acc enter data copyin(shared%items, bags(1)%items)
  do round = 1, 2
    allocate (heap(3 * round))
    !$acc kernels
    heap = 100 * round
    resident = 0
    !$acc end kernels
    !$acc parallel loop copyin(linked, linked_heap) copyout(out)
    do i = 1, 3
      out(i) = lookup(i)
    end do
    print '(a, *(1x, i0))', 'module', out
    deallocate (heap)
  end do
  !$acc exit data delete(shared%items, bags(1)%items)
  deallocate (pointed, bags)

  call region([1, 2, 3], out, 3)
  print '(a, *(1x, i0))', 'early return', out
  call region([1, 2], out, 2)
  print '(a, *(1x, i0))', 'procedure', out
  print '(a, *(1x, i0))', 'local allocatable', local_allocatable(3, .true.), local_allocatable(4, .false.)
  print '(a, *(1x, i0))', 'recursive', depth(3)
  out = 1
  call with_block(out)
  print '(a, *(1x, i0))', 'block', out
end program
