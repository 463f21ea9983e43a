program io_errors
  implicit none
  character(100) :: message
  character(12) :: text
  integer :: status, i, unit
  integer(1) :: small
  real :: x
  logical :: flag
  namelist /group/ i
  text = '12a'
  read (text, *, iostat=status, iomsg=message) i; call show
  read (text, '(l3)', iostat=status, iomsg=message) flag; call show
  read (text, '(f3.0)', iostat=status, iomsg=message) x; call show
  read (text, '(f3.0)', iostat=status, iomsg=message) i; call show
  read (text, '(z3)', iostat=status, iomsg=message) small; call show
  text = '300 1e99'
  read (text, *, iostat=status, iomsg=message) small; call show
  read (text, *, iostat=status, iomsg=message) i, x; call show
  text = 'abc'
  read (text, *, iostat=status, iomsg=message) x; call show
  text = '&group j=1/'
  read (text, group, iostat=status, iomsg=message); call show
  write (text, '(a)', iostat=status, iomsg=message) 'longer than the variable'; call show
  write (text, '(i2/i2)', iostat=status, iomsg=message) 1, 2; call show
  write (text, '(i2)', iostat=status, iomsg=message) 1.0; call show
  open (newunit=unit, file='absent', status='old', iostat=status, iomsg=message); call show
  open (10, file='made', action='write')
  open (11, file='made', iostat=status, iomsg=message); call show
  read (10, *, iostat=status, iomsg=message) i; call show
  close (10)
  open (10, file='made', status='new', iostat=status, iomsg=message); call show
  write (-5, *, iostat=status, iomsg=message) 1; call show
  backspace (79, iostat=status, iomsg=message); call show
  read (text, '(i1)', err=20) i
  read (message, *, err=20) i
  print *, 'not reached'
20 print *, 'took the branch'
contains
  subroutine show
    print '(i0,1x,a)', status, trim(message)
  end subroutine
end program
