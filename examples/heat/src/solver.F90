module solver
  use grid
  use openacc, only: acc_is_present
  implicit none
contains
  subroutine advance(steps)
    integer, intent(in) :: steps
    integer :: step, i
    if (.not. acc_is_present(temperature)) error stop "call create_grid first"
    do step = 1, steps
      !$acc parallel loop present(temperature, next)
      do i = 1, size(next)
        next(i) = (temperature(i - 1) + temperature(i + 1)) / 2
      end do
      !$acc parallel loop present(temperature, next)
      do i = 1, size(next)
        temperature(i) = next(i)
      end do
    end do
#ifndef FORGET_UPDATE
    !$acc update self(temperature)
#endif
  end subroutine
end module
