! `deviceptr` looks nothing up, even where the data is present (CL-11).
subroutine fill(x)
  real :: x(2)
  !$acc data deviceptr(x)
  !$acc serial
  x(1) = 1 ! expect: host-pointer-on-device
  !$acc end serial
  !$acc end data
end subroutine

real :: a(2)
!$acc data copyout(a)
call fill(a)
!$acc end data
end
