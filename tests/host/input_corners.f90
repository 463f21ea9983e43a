module pairs
  implicit none
  type pair
    integer :: first = 0, second = 0
  contains
    procedure :: get, negate
    generic :: read(formatted) => get
    generic :: assignment(=) => negate
  end type
  type holder
    type(pair) :: inside
  end type
contains
  subroutine get(self, unit, iotype, list, iostat, iomsg)
    class(pair), intent(inout) :: self
    integer, intent(in) :: unit, list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    read (unit, '(2i2)', iostat=iostat) self%first, self%second
  end subroutine
  impure elemental subroutine negate(to, from)
    class(pair), intent(out) :: to
    type(pair), intent(in) :: from
    to%first = -from%first
  end subroutine
end module
program input_corners
  use pairs
  implicit none
  type(holder), target :: h
  character(30) :: lines(4)
  character(3) :: words(2)
  character(12, 4) :: wide
  logical :: flags(3) = .false.
  integer :: t, n
  complex :: z
  namelist /group/ flags, t, words
  lines = [character(30) :: '&group flags = t', 'f t ! a name', '', ' = 5 words=abcdef /']
  read (lines, group)
  print *, flags, t, words(2)
  lines(1) = '12 (NaN(1),2)'
  read (lines(1)(:2), '(bz,i4)') n
  read (lines(1)(3:), *) z
  write (wide, '(i4,a)') n, ' wide'
  read (wide, *) t, words(1)
  print *, t, words(1), z, minval(words, words == '') == repeat(char(255), 3)
  open (9, file='name'//achar(0)//'rest')
  write (9, '(a)') '7 1 2 3'
  rewind (9)
  read (9, '(i1,dt)', advance='no', size=t) n, h%inside
  inquire (file='name', exist=flags(2))
  h = itself()
  print *, t, h%inside%first, flags(2)
contains
  function itself()
    type(holder), pointer :: itself
    itself => h
  end function
end program
