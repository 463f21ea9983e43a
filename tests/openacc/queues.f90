! A routine that failed to wait would leave an async-race.
program queues
  use openacc
  implicit none
  integer :: a(1) = 0, way

  do way = 1, 16
    !$acc serial copy(a) async(3)
    a(1) = a(1) + 1
    !$acc end serial
    select case (way)
    case (1); call acc_wait(3)
    case (2); call acc_wait_device(3, 0)
    case (3); call acc_wait_all()
    case (4); call acc_wait_all_device(0)
    case (5); call acc_wait_async(3, 4); call acc_wait(4)
    case (6); call acc_wait_device_async(3, 4, 0); call acc_wait(4)
    case (7); call acc_wait_all_async(4); call acc_wait(4)
    case (8); call acc_wait_all_device_async(4, 0); call acc_wait(4)
    case (9); do while (.not. acc_async_test(3)); end do
    case (10); do while (.not. acc_async_test_device(3, 0)); end do
    case (11); do while (.not. acc_async_test_all()); end do
    case (12); do while (.not. acc_async_test_all_device(0)); end do
    case (13); if (acc_wait_any(2, [acc_async_sync, 3]) /= 2) error stop 1
    case (14); if (acc_wait_any_device(1, [3], 0) /= 1) error stop 2
    case (15); call acc_async_wait(3)
    case (16); call acc_set_default_async(3); call acc_wait(acc_async_noval)
    end select
    if (a(1) /= way) error stop 3
  end do
  if (acc_get_default_async() /= 3 .or. acc_wait_any(1, [acc_async_sync]) /= -1) error stop 4

  ! The initial default queue has a number, which names the queue of a bare `async`.
  call acc_set_default_async(acc_async_default)
  if (acc_get_default_async() < 0) error stop 5
  !$acc serial async copyout(a)
  a = 0
  !$acc end serial
  call acc_wait(acc_get_default_async())
  if (a(1) /= 0) error stop 6
end program
