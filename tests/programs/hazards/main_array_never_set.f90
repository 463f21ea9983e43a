! flang keeps a large array of the main program in static storage (FL-25), but nothing has given it a value.
program main_array_never_set
  implicit none
  real :: total(1000), zeros(1000) = 0
  integer :: i
  !$acc parallel loop copy(total, zeros)
  do i = 1, 1000
    zeros(i) = zeros(i) + i
    total(i) = total(i) + i ! expect: uninitialized
  end do
  print '(F0.1)', zeros(7)
end program
