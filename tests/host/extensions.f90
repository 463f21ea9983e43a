program extensions
  character(40) :: line
  integer :: status
  print *, irand(), rand(), rand(0), irand(1), rand(77)
  call srand(5)
  print *, irand()
  open (9, status='scratch', access='stream', form='formatted')
  write (9, '(a)') 'first', 'second'
  print *, ftell(9)
  call fseek(9, 6, 0)
  read (9, '(a)') line
  call flush(6)
  print *, trim(line), lnblnk(line)
  print *, getuid(), getgid()
  open (10, file='absent/file', iostat=status)
  print *, ierrno() == status
  call signal(10, 1, status)
  print *, status
  call signal(10, 0, status)
  print *, status
  call signal(9, 1, status)
  print *, status
end program
