module handles
  implicit none
  type handle
    integer, pointer :: count => null()
    character(4) :: name = ''
  contains
    procedure :: share
    generic :: assignment(=) => share
    final :: release
  end type
  type owner
    type(handle) :: first
    type(handle), allocatable :: rest(:)
  end type
contains
  subroutine make(h, name)
    type(handle), intent(out) :: h
    character(*), intent(in) :: name
    allocate (h%count, source=1)
    h%name = name
  end subroutine
  impure elemental subroutine share(to, from)
    class(handle), intent(inout) :: to
    type(handle), intent(in) :: from
    to%count => from%count
    to%name = from%name
    if (associated(to%count)) to%count = to%count + 1
  end subroutine
  impure elemental subroutine release(h)
    type(handle), intent(inout) :: h
    if (.not. associated(h%count)) return
    h%count = h%count - 1
    print *, 'release ', h%name, h%count
    if (h%count == 0) deallocate (h%count)
    nullify (h%count)
  end subroutine
end module
program reference_counts
  use handles
  implicit none
  block
    type(owner) :: a
    call make(a%first, 'one')
    allocate (a%rest(2))
    call make(a%rest(1), 'two')
    a%rest(2) = a%first
    block
      type(owner) :: b
      b = a
      print *, b%first%count, b%rest(1)%count
    end block
    call make(a%first, 'new')
  end block
  print *, 'done'
end program
