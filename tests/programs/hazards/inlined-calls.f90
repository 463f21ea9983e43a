! A procedure that is inlined in a loop has the findings that it has when it is called.
module procedures
  implicit none
  type :: pair
    integer :: first, second
  end type pair
  integer, pointer :: view(:)
contains
  integer function get_element(array)
    integer :: array(4)
    get_element = array(2)
  end function get_element  ! expect: uninitialized

  subroutine store_value(destination, source)
    integer :: destination
    integer, value :: source
    destination = source
  end subroutine store_value

  type(pair) function make_pair(first)
    integer :: first
    make_pair%first = first
    make_pair%second = 2 * first
  end function make_pair

  subroutine expose_target(size)
    integer :: size
    integer, target :: work(size)
    work = 7
    view => work
  end subroutine expose_target
end module procedures

program main
  use procedures
  implicit none
  type(pair) :: pairs(3)
  integer :: unset(4), results(3), step
  do step = 1, command_argument_count() + 3
    results(step) = get_element(unset)
    call store_value(results(step), unset(1))  ! expect: uninitialized
    pairs(step) = make_pair(step)
    print '(i0, 1x, i0)', pairs(step)
  end do
  do step = 1, command_argument_count() + 3
    call expose_target(step)
    print '(i0)', view(1)  ! expect: use-after-free
  end do
end program main
