! Data under `declare` moves only on `update` (DEC-2, DEC-3).
module model
  implicit none
  real :: gain = 1, table(2), resident(2)
  real, allocatable :: field(:)
  !$acc declare copyin(gain) create(table, field) device_resident(resident)
contains
  real function scaled(x)
    !$acc routine seq
    real, value :: x
    scaled = gain * x ! expect: stale-device
  end function
end module

program stale
  use model
  implicit none
  real :: out(2)
  integer :: i

  gain = 2
  table = 3
  allocate (field(2))
  !$acc parallel loop copyout(out)
  do i = 1, 2
    out(i) = scaled(1.0)
  end do
  !$acc parallel loop copyin(table) copyout(out)
  do i = 1, 2
    out(i) = 2 * table(i) ! expect: stale-device
  end do
  field = 1
  !$acc update device(field)
  !$acc kernels copy(field)
  field = field + 1
  !$acc end kernels
  print *, field(1) ! expect: stale-host
  resident(1) = 1 ! expect: nonportable
end program
