! A routine returns while a queue may still be copying its local array.
module m
contains
  subroutine setc(c)
    real :: c(100)
    real, allocatable :: tmp(:)
    allocate(tmp(100), source=2.0)
    !$acc parallel loop copyin(tmp) present(c) async
    do i = 1, 100
      c(i) = tmp(i)
    end do
  end subroutine  ! expect: async-race
end module
program main
  use m
  real :: c(100)
  !$acc data copyout(c)
  call setc(c)
  !$acc wait
  !$acc end data
  print '(F0.1)', sum(c)
end program
