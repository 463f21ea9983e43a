module globals
  integer :: g(4)
  !$acc declare create(g)
end module
program main
  use globals
  g = 1
  !$acc update device(g(1:4))
  g = 2
  !$acc update device(g)
  !$acc update self(g(1:4))
  print '(i0)', g(1)
end program
