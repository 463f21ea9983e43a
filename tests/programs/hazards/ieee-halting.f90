! Only an enabled exception halts, and only on the host. flang's native build stops at the same statement.
program main
  use, intrinsic :: ieee_exceptions
  implicit none
  type(ieee_status_type) :: status
  real :: zero, results(2)
  logical :: is_halting
  zero = command_argument_count()
  call ieee_set_halting_mode(ieee_divide_by_zero, .true.)
  call ieee_get_status(status)
  print '(l1)', huge(zero) * (zero + 2) > huge(zero)
  call ieee_set_halting_mode(ieee_divide_by_zero, .false.)
  !$acc serial copyout(results)
  results = 1 / zero
  !$acc end serial
  print '(l1)', 1 / zero == results(1)
  call ieee_set_status(status)
  call ieee_get_halting_mode(ieee_divide_by_zero, is_halting)
  print '(l1)', is_halting, results(1) + 1 > 0
  print '(l1)', 2 / zero > 0  ! expect: program-error
end program main
