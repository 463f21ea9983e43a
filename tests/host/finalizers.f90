module resources
  implicit none
  type resource
    integer :: id = 0
  contains
    final :: release, release_row
  end type
  type, extends(resource) :: owner
    type(resource) :: part
    type(resource), allocatable :: spare
  contains
    final :: release_owner
  end type
  type each
    integer :: id = 0
  contains
    final :: release_each
  end type
contains
  subroutine release(self)
    type(resource), intent(inout) :: self
    print *, 'release', self%id
  end subroutine
  subroutine release_row(self)
    type(resource), intent(inout) :: self(:)
    print *, 'release row', self%id
  end subroutine
  subroutine release_owner(self)
    type(owner), intent(inout) :: self
    print *, 'release owner', self%id
  end subroutine
  impure elemental subroutine release_each(self)
    type(each), intent(inout) :: self
    print *, 'release each', self%id
  end subroutine
  subroutine overwrite(r)
    type(resource), intent(out) :: r
    print *, 'entered with', r%id
  end subroutine
end module
program finalizers
  use resources
  implicit none
  type(resource) :: a, b
  class(resource), allocatable :: any_one
  type(resource), pointer :: row(:)
  a%id = 1
  b%id = 2
  a = b
  call overwrite(b)
  block
    type(owner) :: o
    type(each) :: grid(2, 1)
    o%id = 3
    o%part%id = 4
    allocate (o%spare)
    o%spare%id = 5
    grid(:, 1)%id = [6, 7]
  end block
  allocate (owner :: any_one)
  any_one%id = 8
  deallocate (any_one)
  allocate (row(2))
  row%id = [9, 10]
  deallocate (row)
end program
