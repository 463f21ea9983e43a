! A section is written as in C, with a start and a length.
program main
  implicit none
  real :: a(400)
  integer :: i, lo, cnt
  a = 1
  lo = 101
  cnt = 200
  !$acc parallel loop copy(a(lo:cnt))
  do i = lo, lo + cnt - 1
    a(i) = a(i) + i  ! expect: out-of-bounds
  end do
  print '(F0.1)', sum(a)
end program
