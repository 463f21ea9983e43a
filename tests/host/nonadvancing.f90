program nonadvancing
  use iso_fortran_env, only: iostat_eor
  implicit none
  character(4) :: piece
  character(:), allocatable :: line
  integer :: unit, status, got, i
  do i = 1, 3
    write (*, '(i2,",")', advance='no') i
  end do
  write (*, '(a,3x)', advance='no') 'gap'
  write (*, '(t2,a)') 'end'
  write (*, '(a,$)') 'dollar'
  print *, 'list'
  open (newunit=unit, status='scratch')
  write (unit, '(a)') 'a fairly long line', '', 'four'
  write (unit, '(a)', advance='no') 'unfinished'
  rewind (unit)
  lines: do
    line = ''
    do
      read (unit, '(a)', advance='no', size=got, iostat=status) piece
      if (is_iostat_end(status)) exit lines
      line = line//piece(:got)
      if (status == iostat_eor) exit
    end do
    print *, len(line), line
  end do lines
  rewind (unit)
  read (unit, '(a2)', advance='no') piece
  read (unit, *) piece
  print *, piece
end program
