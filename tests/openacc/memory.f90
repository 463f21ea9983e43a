program memory
  use openacc
  use iso_c_binding
  implicit none
  integer, target :: a(2) = [1, 2], b(2), c(2)
  type(c_ptr) :: first, second

  if (c_associated(acc_malloc(0)) .or. c_associated(acc_malloc(huge(1_8)))) error stop 1
  first = acc_malloc(8)
  second = acc_malloc(8_8)
  call acc_memcpy_to_device(first, a, 8)
  call acc_memcpy_device(second, first, 8)
  call acc_memcpy_from_device(b, second, 8)
  if (any(b /= [1, 2])) error stop 2
  a = [3, 4]
  call acc_memcpy_to_device_async(first, a, 8, 1)
  call acc_memcpy_device_async(second, first, 8, 1)
  call acc_memcpy_from_device_async(b, second, 8, 1)
  call acc_wait(1)
  if (any(b /= [3, 4])) error stop 3

  call acc_map_data(c, first, 8)
  if (.not. c_associated(acc_deviceptr(c), first) .or. .not. c_associated(acc_hostptr(first), c_loc(c))) error stop 4
  call acc_set_device_num(1, acc_device_default)
  call acc_create(b)
  call acc_memcpy_d2d(b(1), c(2), 4, 1, 0)
  call acc_memcpy_d2d_async(b(2), c(1), 4, 1, 0, 2)
  call acc_wait_device(2, 0)
  call acc_copyout(b)
  if (any(b /= [4, 3])) error stop 5
  call acc_set_device_num(0, acc_device_default)
  call acc_unmap_data(c)
  if (c_associated(acc_deviceptr(c))) error stop 6
  call acc_free(first)
  call acc_free(second)
  call acc_free(c_null_ptr)
end program
