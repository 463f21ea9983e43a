module fractions
  implicit none
  type fraction_t
    integer :: top = 0, bottom = 1
  contains
    procedure :: put, get, dump, restore
    generic :: write(formatted) => put
    generic :: read(formatted) => get
    generic :: write(unformatted) => dump
    generic :: read(unformatted) => restore
  end type
  type plain
    integer :: n
  end type
  interface write(formatted)
    module procedure put_plain
  end interface
contains
  subroutine put(self, unit, iotype, v_list, iostat, iomsg)
    class(fraction_t), intent(in) :: self
    integer, intent(in) :: unit, v_list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    write (unit, '(a,":",i0,"/",i0,*(:,"+",i0))', iostat=iostat) iotype, self%top, self%bottom, v_list
  end subroutine
  subroutine get(self, unit, iotype, v_list, iostat, iomsg)
    class(fraction_t), intent(inout) :: self
    integer, intent(in) :: unit, v_list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    read (unit, '(i2,1x,i2)', iostat=iostat) self%top, self%bottom
    if (self%bottom == 0) then
      iostat = 7
      iomsg = 'division by zero'
    end if
  end subroutine
  subroutine dump(self, unit, iostat, iomsg)
    class(fraction_t), intent(in) :: self
    integer, intent(in) :: unit
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    write (unit, iostat=iostat) self%bottom, self%top
  end subroutine
  subroutine restore(self, unit, iostat, iomsg)
    class(fraction_t), intent(inout) :: self
    integer, intent(in) :: unit
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    read (unit, iostat=iostat) self%top, self%bottom
  end subroutine
  subroutine put_plain(self, unit, iotype, v_list, iostat, iomsg)
    class(plain), intent(in) :: self
    integer, intent(in) :: unit, v_list(:)
    character(*), intent(in) :: iotype
    integer, intent(out) :: iostat
    character(*), intent(inout) :: iomsg
    write (unit, '("<",i0,">")', iostat=iostat) self%n
  end subroutine
end module
program defined_io
  use fractions
  implicit none
  type(fraction_t) :: f, g
  character(30) :: text
  integer :: status
  f = fraction_t(3, 4)
  print *, 1, f, 2
  print '(a,dt"frac"(5,6),1x,dt,i2)', 'is ', f, plain(9), 7
  write (text, '(dt)') f
  print *, text
  text = '11/12 5/ 0'
  read (text, '(2dt)', iostat=status, iomsg=text) f, g
  print *, f%top, f%bottom, status, text
  open (10, status='scratch', form='unformatted')
  write (10) f
  rewind (10)
  read (10) g
  print *, g%top, g%bottom
end program
