program format_input
  implicit none
  character(40) :: line
  character(4) :: a, b
  integer :: i, j, k
  real :: x, y
  real(8) :: d
  logical :: p, q
  complex :: z
  line = ' 12 -3 4 5'
  read (line, '(i3,i3,i4)') i, j, k
  print *, i, j, k
  read (line, '(bz,i4,2x,i4)') i, j
  print *, i, j
  line = '12345 1.5e2  25-1  1.0d-3'
  read (line, '(f5.2,e6.1,f6.0,d8.1)') x, y, z%re, d
  print *, x, y, z%re, d
  read (line, '(2p,f5.0,f6.0)') x, y
  print *, x, y
  line = '.TRUE. f abcdefgh'
  read (line, '(l6,l2,1x,a2,a6)') p, q, a, b
  print *, p, q, a, b
  line = '101 17 fF'
  read (line, '(b3,o3,z3)') i, j, k
  print *, i, j, k
  line = '1,23,4'
  read (line, '(3i5)') i, j, k
  print *, i, j, k
  read (line, '(t3,f2.1,tl4,f1.0)') z
  print *, z
end program
