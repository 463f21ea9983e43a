! A local allocatable is still mapped when its routine deallocates it on return.
module m
contains
  subroutine work(u)
    real :: u(:)
    real, allocatable :: w(:)
    allocate(w(size(u)))
    !$acc enter data create(w)
    !$acc kernels present(w) copy(u)
    w(:) = 2*u
    u = w + 1
    !$acc end kernels
  end subroutine  ! expect: freed-while-mapped
end module
program main
  use m
  real :: u(100)
  u = 1
  do k = 1, 3
    call work(u)
  end do
  print '(F0.1)', sum(u)
end program
