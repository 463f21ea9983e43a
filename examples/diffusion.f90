! Heat spreads along a rod, whose left end is warmer at each step.
program diffusion
  implicit none
  real :: rod(0:5)
  integer :: step

  rod = 0
  !$acc data copy(rod)
  do step = 1, 3
    rod(0) = 16 * step
    call smooth(rod)
  end do
  !$acc end data
  print '(4f6.1)', rod(1:4)
contains
  subroutine smooth(u)
    real :: u(0:5), next(4)
    integer :: i
    !$acc kernels copy(u) create(next)
    do i = 1, 4
      next(i) = (u(i - 1) + u(i + 1)) / 2
    end do
    u(1:4) = next
    !$acc end kernels
  end subroutine
end program
