program attach
  use openacc
  implicit none
  type holder
    integer, pointer :: row(:), one
  end type
  type(holder) :: h
  integer, target :: a(2) = 1, b(2) = 2, k = 10

  h%row => a
  h%one => k
  !$acc data copyin(h, a, b, k)
  call acc_attach(h%one)
  call acc_attach(h%row)
  call acc_attach_async(h%row, 1)
  call acc_detach_async(h%row, 1)
  call acc_wait(1)
  if (on_device() /= 11) error stop 1
  call acc_detach(h%row)
  h%row => b
  call acc_attach(h%row)
  call acc_attach(h%row)
  if (on_device() /= 12) error stop 2
  call acc_detach_finalize(h%row)
  call acc_detach_finalize_async(h%one, 1)
  call acc_wait(1)
  ! This is an error while any member is attached.
  !$acc update device(h)
  !$acc end data
contains
  integer function on_device()
    !$acc serial present(h) copyout(on_device)
    on_device = h%row(2) + h%one
    !$acc end serial
  end function
end program
