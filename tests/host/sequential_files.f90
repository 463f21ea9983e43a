program sequential_files
  implicit none
  character(20) :: line
  integer :: i, status
  open (10, file='lines.txt', status='replace')
  write (10, '(a,i0)') ('line ', i, i=1, 5)
  backspace (10)
  backspace (10)
  read (10, '(a)') line
  print *, line
  rewind (10)
  read (10, *)
  write (10, '(a)') 'now the last'
  close (10)
  open (10, file='lines.txt', position='append')
  write (10, *) 'appended', 1
  flush (10)
  rewind (10)
  do
    read (10, '(a)', end=10) line
    print *, line
  end do
10 backspace (10)
  write (10, '(a)') 'after the end'
  rewind (10)
  read (10, '(//a)') line
  endfile (10)
  write (10, *, iostat=status) 1
  print *, line, status
  rewind (10)
  read (10, '(///a)', iostat=status) line
  print *, is_iostat_end(status)
  close (10, status='delete')
  write (33, *) 'implicit'
  close (33)
  open (10, file='fort.33', status='old', action='read')
  read (10, *) line
  print *, line
end program
