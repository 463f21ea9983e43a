! A scalar that one region computes does not reach the next. One that each region writes first is only scratch.
program main
  implicit none
  real :: a(100), pivot, t
  integer :: i
  a = 4
  pivot = 1
  t = 0
  !$acc data copy(a)
  !$acc serial
  t = a(1)
  pivot = t
  !$acc end serial
  !$acc parallel loop
  do i = 1, 100
    t = a(i)
    a(i) = t/pivot ! expect: lost-write
  end do
  !$acc end data
  print '(F0.1)', sum(a)
end program
