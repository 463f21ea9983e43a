program shifts
  implicit none
  integer :: v(5) = [1, 2, 3, 4, 5], a(3, 3), i, by = 2
  character(2) :: words(3) = ['aa', 'bb', 'cc']
  real :: x(3) = [1, 2, 3]
  a = reshape([(i, i=1, 9)], [3, 3])
  print *, cshift(v, by), cshift(v, -7), eoshift(v, by), eoshift(v, -1, 9), eoshift(v, 8)
  print *, cshift(a, 1), cshift(a, [1, -1, 0], 2)
  print *, eoshift(a, -1, dim=2), eoshift(a, [1, 2, -1], [7, 8, 9]), eoshift(a, 1, 5, 2)
  print *, eoshift(words, 1), '|', cshift(words, -1), eoshift(x, 1), eoshift(x > 0, -1)
end program
