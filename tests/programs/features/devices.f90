! flags: --devices 2
! Each device has its own data, and the host can be the device (DEV-1 to DEV-4, IF-1 to IF-3).
module settings
  implicit none
  integer :: gain = 3
  integer, allocatable :: work(:)
  !$acc declare copyin(gain) create(work)
end module

program devices
  use settings
  use openacc
  implicit none
  integer :: a(4), d, i
  logical :: there, no

  a = 1
  !$acc init
  do d = 0, acc_get_num_devices(acc_device_nvidia) - 1
    !$acc set device_num(d)
    gain = gain + d
    !$acc update device(gain) if(d == 1)
    !$acc enter data copyin(a(2 * d + 1:2 * d + 2))
    !$acc parallel loop present(a(2 * d + 1:2 * d + 2)) async
    do i = 2 * d + 1, 2 * d + 2
      a(i) = gain * i
    end do
  end do
  print '(a, *(l2))', 'present', acc_is_present(a(1:2)), acc_is_present(a(3:4))
  do d = 0, 1
    call acc_set_device_num(d, acc_device_nvidia)
    !$acc exit data copyout(a(2 * d + 1:2 * d + 2)) wait
  end do
  print '(a, *(1x, i0))', 'halves', a

  allocate (work(2))
  !$acc kernels
  work = gain
  !$acc end kernels
  !$acc update self(work)
  print '(a, *(1x, i0))', 'allocated on the current one', work
  deallocate (work)

  !$acc enter data copyin(a)
  !$acc shutdown
  !$acc init device_num(1)
  print '(a, l2, 1x, i0)', 'after shutdown', acc_is_present(a), acc_get_device_num(acc_device_nvidia)

  no = .false.
  !$acc serial copyout(there) if(no)
  there = acc_on_device(acc_device_not_host)
  !$acc end serial
  print '(a, l2)', 'if', there
  !$acc serial copyout(there) self(no)
  there = acc_on_device(acc_device_not_host)
  !$acc end serial
  print '(a, l2)', 'self', there
  !$acc parallel loop self present(a) num_gangs(2)
  do i = 1, 4
    a(i) = a(i) + 1
  end do
  !$acc set device_type(host)
  !$acc parallel loop present(a)
  do i = 1, 4
    a(i) = a(i) + gain
  end do
  print '(a, *(1x, i0))', 'on the host', a
end program
