! A kernel clips an input that was promised to be read-only.
program main
  implicit none
  real :: q(300), f(300)
  integer :: i
  q = [(150 - i, i = 1, 300)]
  !$acc parallel loop copyin(readonly: q) copyout(f)
  do i = 1, 300
    f(i) = max(q(i), 0.0)**2
  end do
  print '(F0.1)', sum(f)
end program
