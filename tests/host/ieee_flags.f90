program ieee_flags
  use ieee_arithmetic
  implicit none
  type(ieee_round_type) :: mode
  type(ieee_status_type) :: status
  logical :: halting, flags(5)
  real, volatile :: x, zero = 0, three = 3, large = 1e38, small = 1e-30
  real(8), volatile :: y, third = 1 / 3d0
  integer, volatile :: n = 2**24 + 1
  integer :: step
  call ieee_get_halting_mode(ieee_overflow, halting)
  call ieee_set_halting_mode(ieee_overflow, .false.)
  call ieee_get_rounding_mode(mode)
  call ieee_set_rounding_mode(mode)
  print *, halting, mode == ieee_nearest, ieee_support_flag(ieee_invalid, 1.0)
  do step = 1, 16
    call ieee_set_flag(ieee_all, .false.)
    select case (step)
    case (1); x = three * three - three
    case (2); x = 1 / three
    case (3); x = three / zero
    case (4); x = zero / zero
    case (5); y = x
    case (6); x = large * large
    case (7); x = small * small
    case (8); y = dble(small) * 4
    case (9); x = third
    case (10); x = n
    case (11); n = large
    case (12); x = sqrt(three * three)
    case (13); y = sqrt(third)
    case (14); x = sqrt(-three)
    case (15)
      x = three / zero
      call overflow_in_callee
    case (16)
      call ieee_set_flag(ieee_underflow, .true.)
      call ieee_get_status(status)
      call ieee_set_flag(ieee_all, .false.)
      call ieee_set_status(status)
    end select
    call ieee_get_flag(ieee_all, flags)
    print *, step, flags
  end do
  x = log(zero)
  call ieee_get_flag(ieee_usual, flags(:3))
  print *, flags(:3)
contains
  subroutine overflow_in_callee
    logical :: is_inherited
    call ieee_get_flag(ieee_divide_by_zero, is_inherited)
    x = large * merge(1.0, three * three, is_inherited)
  end subroutine
end program
