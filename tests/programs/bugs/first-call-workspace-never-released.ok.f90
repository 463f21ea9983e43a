! A routine maps its workspace on its first call, and nothing releases it.
module m
  real, allocatable :: w(:)
contains
  subroutine step(u)
    real :: u(:)
    if (.not. allocated(w)) then
      allocate(w(size(u)))
      !$acc enter data create(w)
    end if
    !$acc kernels present(w) copy(u)
    w(:) = cshift(u, 1)
    where (w > u)
      u = w
    elsewhere
      u = 0
    end where
    !$acc end kernels
  end subroutine
end module
program main
  use m
  real :: u(100)
  u = [(i, i = 1, 100)]
  call step(u)
  call step(u)
  !$acc exit data delete(w)
  print '(F0.1)', sum(u)
end program
