program csv_reader
  use iso_fortran_env, only: iostat_end, iostat_eor
  implicit none
  character(:), allocatable :: line
  character(8) :: name
  real :: x(3)
  integer :: id, status
  open (11, file='data.csv')
  write (11, '(a)') '1,alpha,1.5,2.5,3.5', '2,"b, c",,4e2,-1', '', '3,gamma,2*7 /', 'x,bad,1,2,3', '5,short,1'
  endfile (11)
  rewind (11)
  do
    call read_line(line, status)
    if (status == iostat_end) exit
    x = -9
    id = 0
    name = '?'
    read (line, *, iostat=status) id, name, x
    print *, len(line), sign(min(1, abs(status)), status), id, name, x
  end do
  close (11, status='delete')
contains
  subroutine read_line(line, status)
    character(:), allocatable, intent(out) :: line
    integer, intent(out) :: status
    character(5) :: chunk
    integer :: got
    line = ''
    do
      read (11, '(a)', advance='no', size=got, iostat=status) chunk
      if (status == iostat_end) return
      line = line//chunk(:got)
      if (status == iostat_eor) return
    end do
  end subroutine
end program
