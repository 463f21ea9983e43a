! Valid code that flang lowers only if it does not rename the variables of clauses (GAP-8).
module awkward
  implicit none
  type :: base
    integer :: k = 1
  end type
  type, extends(base) :: child
    integer :: w(2) = 0
  end type
contains
  subroutine optional_array(r, n, x)
    integer :: n, r(n), i
    integer, optional :: x(n)
    !$acc parallel loop copyin(x) copy(r)
    do i = 1, n
      if (present(x)) r(i) = r(i) + x(i)
    end do
  end subroutine

  subroutine narrowed(object)
    class(base) :: object
    integer :: i
    select type (object)
    type is (child)
      !$acc parallel loop copy(object)
      do i = 1, 2
        object%w(i) = object%k + i
      end do
    end select
  end subroutine
end module

program refused
  use awkward
  implicit none
  type(child) :: c
  integer :: r(2)

  r = 1
  call optional_array(r, 2)
  call optional_array(r, 2, [10, 20])
  call narrowed(c)
  print '(*(i0, :, 1x))', r, c%w
end program
