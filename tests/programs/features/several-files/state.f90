module state
  implicit none
  integer :: steps
  real :: rate = 2
  real, allocatable :: field(:, :)
  type :: limits
    real :: low = 0, high = 5
  end type
  type(limits) :: bounds
  !$acc declare create(steps, field) copyin(rate, bounds)
end module
