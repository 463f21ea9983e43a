! A mask is computed on the device and used on the host.
program main
  implicit none
  integer, parameter :: n = 400
  real :: h(n), q(n)
  logical :: wet(n)
  integer :: i
  h = [(real(mod(i, 7)) - 2, i = 1, n)]
  q = 1
  wet = .false.
  !$acc data copyin(h, wet)
  !$acc kernels
  wet = h > 0
  !$acc end kernels
  where (wet) q = 2*h  ! expect: stale-host
  !$acc end data
  print '(F0.1)', sum(q)
end program
