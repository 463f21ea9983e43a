program stream_files
  implicit none
  integer :: unit, at, n, status
  real(8) :: x(2)
  character(6) :: word
  open (newunit=unit, file='stream.bin', access='stream')
  write (unit) 'header', 42
  inquire (unit, pos=at)
  write (unit) 1.5d0, 2.5d0
  write (unit, pos=7) 43
  read (unit, pos=at) x
  read (unit, pos=1) word, n
  print *, at, x, word, n
  read (unit, pos=25, iostat=status) n
  print *, status
  close (unit)
  open (newunit=unit, file='stream.txt', access='stream', form='formatted')
  write (unit, '(a)') 'first'//new_line('a')//'second'
  inquire (unit, pos=at)
  write (unit, *) 12, 13
  read (unit, *, pos=at) n
  read (unit, '(a)', pos=7) word
  print *, at, n, word
end program
