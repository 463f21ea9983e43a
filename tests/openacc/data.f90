program data
  use openacc
  implicit none
  integer :: a(4) = 1
  integer, allocatable :: unallocated(:)

  call acc_copyin(a(2), 8)
  if (.not. acc_is_present(a(2:3)) .or. acc_is_present(a) .or. acc_is_present(a(2), 12_8)) error stop 1
  call acc_delete(a(2:3))
  call acc_copyin(unallocated)

  call acc_create(a)
  call acc_update_device(a)
  call increment
  call acc_update_self(a(1:2))
  if (any(a(1:2) /= 2)) error stop 2
  call acc_pcopyin(a)
  call acc_copyout(a)
  call acc_present_or_create(a)
  call acc_copyout_finalize(a)
  if (acc_is_present(a) .or. any(a /= 2)) error stop 3
  call acc_create(a)
  call acc_create(a)
  call acc_delete_finalize(a)
  if (acc_is_present(a)) error stop 4

  call acc_copyin_async(a, 1)
  call acc_create_async(a, 16, 1)
  call acc_delete_async(a, 1)
  call acc_update_self_async(a, 1)
  call acc_update_device_async(a, 16_8, 1)
  call acc_wait(1)
  call increment
  call acc_copyout_async(a, 1)
  call acc_copyin_async(a, 1)
  call acc_copyin_async(a, 1)
  call acc_copyout_finalize_async(a, 1)
  call acc_create_async(a, 1)
  call acc_create_async(a, 1)
  call acc_delete_finalize_async(a, 1)
  call acc_wait(1)
  if (acc_is_present(a) .or. any(a /= 3)) error stop 5
contains
  subroutine increment
    !$acc kernels present(a)
    a = a + 1
    !$acc end kernels
  end subroutine
end program
