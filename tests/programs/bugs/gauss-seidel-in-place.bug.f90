! A sweep updates a grid in place, with no colouring.
program main
  implicit none
  integer, parameter :: n = 64
  real(8) :: u(n,n), err, w
  integer :: i, j, c
  u = 0
  u(1,:) = 1
  err = 0
  !$acc data copy(u)
  do c = 0, 1
    !$acc kernels
    !$acc loop independent collapse(2) reduction(max:err)
    do j = 2, n-1
      do i = 2, n-1
        w = 0.25d0*(u(i-1,j) + u(i+1,j) + u(i,j-1) + u(i,j+1))  ! expect: loop-race
        err = max(err, abs(w - u(i,j)))
        u(i,j) = w  ! expect: loop-race
      end do
    end do
    !$acc end kernels
  end do
  !$acc end data
  print '(F0.4)', sum(u), err + 1
end program
