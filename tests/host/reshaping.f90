program reshaping
  implicit none
  integer :: a(6) = [1, 2, 3, 4, 5, 6], extents(2) = [2, 4], order(2) = [2, 1], n = 2
  character(2) :: words(2) = ['ab', 'cd']
  print *, reshape(a, extents, pad=[0, -1])
  print *, reshape(a, extents, [9], order)
  print *, reshape(a(6:1:-1), [n, n]), shape(reshape(a, [n, 1, 3]))
  print *, transpose(reshape(a, [n, 3]))
  print *, spread(a(:2), 1, 3), spread(a(:2), 2, n), spread(7, 1, n), size(spread(a, 1, -n))
  print *, spread(reshape(a, [n, 3]), 2, 2)
  print *, spread(words, 1, n)
end program
