program unformatted_files
  implicit none
  type particle
    integer(2) :: id
    real(8) :: mass
  end type
  type(particle) :: p(2)
  real :: grid(3, 3), row(3)
  integer :: i, n, status, length
  integer(1) :: raw(12)
  character(5) :: word
  grid = reshape([(real(i), i=1, 9)], [3, 3])
  open (10, file='data.bin', form='unformatted')
  write (10) 3, grid(2, :), 'hello'
  write (10) [particle(1, 2d0), particle(3, 4d0)]
  write (10)
  write (10) 7
  backspace (10)
  read (10) n
  print *, n
  rewind (10)
  read (10) n, row(:n), word
  read (10) p
  print *, row, word, p
  read (10, iostat=status) n
  print *, status
  close (10)
  inquire (file='data.bin', size=n)
  inquire (iolength=length) grid, word, p
  print *, n, length
  open (10, file='big.bin', form='unformatted', convert='big_endian')
  write (10) 258
  rewind (10)
  read (10) n
  close (10)
  open (10, file='big.bin', access='stream')
  read (10) raw
  print *, n, raw
end program
