program namelist_input
  implicit none
  type cell
    integer :: id = 0
    real :: corners(2) = 0
  end type
  type(cell) :: cells(3)
  integer :: grid(2, 0:2) = 0, n = 0, unit
  logical :: t = .false., flags(3) = .false.
  character(10) :: title = 'untitled'
  namelist /setup/ cells, grid, n, t, flags, title
  open (newunit=unit, status='scratch')
  write (unit, '(a)') 'Some text first', '&other n=99, title="&setup /" /', '! a comment', ' &SETUP', &
    ' N = 3, ! why not', ' flags = T, F t=T', ' grid(:,1) = 2*4 grid(1,2)=7,8', ' cells(2)%corners(2) = 1.5', &
    ' cells(3) = 5, , 2.5', ' cells(1:2)%id = 8 9', ' title(1:2) = "UN"', '/', '&setup n=4 /'
  rewind (unit)
  read (unit, setup)
  print *, n, t, flags, title
  print *, grid
  print *, cells
  read (unit, setup)
  print *, n
end program
