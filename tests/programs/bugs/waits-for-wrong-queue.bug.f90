! Each block has its own queue, and the host always waits for the first.
program main
  implicit none
  integer, parameter :: n = 128, nb = 4
  real :: a(n,nb), total
  integer :: i, b
  total = 0
  !$acc data create(a)
  do b = 1, nb
    !$acc parallel loop async(b)
    do i = 1, n
      a(i,b) = i + b
    end do
    !$acc update self(a(:,b)) async(b)
  end do
  do b = 1, nb
    !$acc wait(1)
    total = total + sum(a(:,b))  ! expect: async-race
  end do
  !$acc wait
  !$acc end data
  print '(F0.1)', total
end program
