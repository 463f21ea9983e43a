program devices
  use openacc
  implicit none
  real :: a(256) = 1
  integer(8) :: free
  logical :: inside(2)
  character(30) :: name
  integer :: gpu

  gpu = acc_get_device_type()
  if (acc_get_num_devices(gpu) /= 2 .or. acc_get_num_devices(acc_device_host) /= 1) error stop 1
  if (acc_get_num_devices(acc_device_radeon) /= 0) error stop 2
  !$acc serial copyout(inside)
  inside(1) = acc_on_device(acc_device_not_host)
  inside(2) = acc_on_device(acc_device_host)
  !$acc end serial
  if (.not. inside(1) .or. inside(2) .or. .not. acc_on_device(acc_device_host)) error stop 3

  free = acc_get_property(1, gpu, acc_property_free_memory)
  call acc_set_device_num(1, gpu)
  call acc_copyin(a)
  if (acc_get_device_num(gpu) /= 1 .or. acc_get_property(1, gpu, acc_property_free_memory) /= free - 1024) error stop 4
  call acc_init_device(0, gpu)
  if (acc_is_present(a)) error stop 5
  call acc_copyin(a)
  call acc_shutdown_device(1, gpu)
  if (.not. acc_is_present(a) .or. acc_get_property(1, gpu, acc_property_free_memory) /= free) error stop 6
  call acc_shutdown(gpu)
  call acc_init(gpu)
  if (acc_is_present(a)) error stop 7

  name = repeat('x', 30)
  call acc_get_property_string(0, gpu, acc_property_vendor, name)
  if (name /= 'accsim') error stop 8
  call acc_set_device_type(acc_device_host)
  if (acc_get_device_type() /= acc_device_host .or. .not. acc_is_present(a)) error stop 9

  ! With no device type, the number applies to the accelerators, and `shutdown` to all of them.
  call acc_set_device_num(1, acc_device_none)
  if (acc_get_device_type() /= acc_device_host .or. acc_get_device_num(gpu) /= 1) error stop 10
  !$acc set device_num(0)
  if (acc_get_device_type() /= acc_device_host .or. acc_get_device_num(gpu) /= 0) error stop 11
  call acc_set_device_type(gpu)
  call acc_copyin(a)
  call acc_set_device_type(acc_device_host)
  !$acc shutdown
  call acc_set_device_type(gpu)
  if (acc_is_present(a)) error stop 12
end program
