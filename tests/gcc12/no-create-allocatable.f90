program main
  integer, allocatable :: c(:)
  c = [1, 1, 1, 1]
  !$acc data no_create(c)
  !$acc end data
  print '(i0)', c(1)
end program
