module settings
  implicit none
  integer, target :: fallback = 11
  type inner
    real :: weights(3) = [0.25, 0.5, 0.25]
    integer :: unset
  end type
  type outer
    character(4) :: tag = 'none'
    type(inner) :: parts(2)
    integer, pointer :: p => fallback
    real, pointer :: q(:) => null()
    real, allocatable :: work(:)
    procedure(twice), pointer, nopass :: f => twice
  end type
contains
  integer function twice(n)
    integer, intent(in) :: n
    twice = 2*n
  end function
  subroutine reset(x)
    type(outer), intent(out) :: x(:)
  end subroutine
end module
program default_initialization
  use settings
  implicit none
  type(outer), allocatable :: many(:)
  type(outer), pointer :: one
  allocate (many(2), one)
  print *, many%tag, many(2)%parts(2)%weights, one%p, associated(one%q), allocated(one%work), one%f(4)
  many(1)%tag = 'used'
  many(1)%work = [1.0]
  call reset(many)
  print *, many(1)%tag, allocated(many(1)%work)
  deallocate (one)
end program
