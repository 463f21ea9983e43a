program list_input
  implicit none
  character(60) :: line, lines(3)
  character(8) :: a, b, c
  integer :: k(6), status
  real(8) :: x(3)
  complex :: z(2)
  logical :: flags(3)
  k = -1
  line = '1, ,3 2*7 / 9'
  read (line, *) k
  print *, k
  line = ',2*,5,,6'
  read (line, *) k
  print *, k
  line = '1.5d0 -2e-3,+7'
  read (line, *) x
  print *, x
  line = '''it''''s'' bare,"a, b"'
  read (line, *) a, b, c
  print *, a, b, c
  lines = [character(60) :: '( 1.0,', '  2.5 ) (3,4) T', '.false., tuesday']
  read (lines, *) z, flags
  print *, z, flags
  line = '1,5;2,25;-inf'
  read (line, *, decimal='comma') x
  print *, x
  line = '8 9'
  read (line, *, iostat=status) k
  print *, status, k(:2)
end program
