! The section that `no_create` names is absent, so the kernel gets the host's address, whatever else is present.
program main
  integer :: a(6), i
  a = 1
  !$acc enter data copyin(a(4:6))
  !$acc parallel loop no_create(a(1:2))
  do i = 1, 2
    a(i) = i ! expect: host-pointer-on-device
  end do
  !$acc exit data delete(a(4:6))
end program
