! One `kernels` region reads a scalar that an earlier one writes.
program main
  integer :: total, a(4)
  total = 1
  !$acc kernels async(1)
  total = total + 6
  !$acc end kernels
  !$acc kernels async(2)  ! expect: async-race
  a = total
  !$acc end kernels
  !$acc wait
  print '(I0)', sum(a)
end program
