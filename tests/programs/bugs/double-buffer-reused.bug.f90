! Two queues take turns with a double buffer, and both add to one total.
program main
  implicit none
  real :: buf(100,2), total(100)
  integer :: s, q, i
  total = 0
  !$acc data create(buf) copy(total)
  do s = 1, 6
    q = mod(s, 2) + 1
    !$acc wait(q)
    buf(:,q) = s
    !$acc update device(buf(:,q)) async(q)
    !$acc parallel loop async(q)
    do i = 1, 100
      total(i) = total(i) + buf(i,q)  ! expect: async-race
    end do
  end do
  !$acc wait
  !$acc end data
  print '(F0.1)', sum(total)
end program
