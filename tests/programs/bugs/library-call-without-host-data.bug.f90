! One argument of a device library is missing from `host_data`.
module blas
contains
  subroutine dev_axpy(n, a, x, y)
    integer :: n, i
    real :: a, x(n), y(n)
    !$acc parallel loop deviceptr(x, y)
    do i = 1, n
      y(i) = y(i) + a*x(i)  ! expect: host-pointer-on-device
    end do
  end subroutine
end module
program main
  use blas
  real :: x(300), y(300)
  x = 1; y = 2
  !$acc data copyin(x) copy(y)
  !$acc host_data use_device(y)
  call dev_axpy(300, 2.0, x, y)
  !$acc end host_data
  !$acc end data
  print '(F0.1)', sum(y)
end program
