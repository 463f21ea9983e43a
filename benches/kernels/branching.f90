! Advection with a limiter that each cell chooses for itself.
program branching
  implicit none
  integer, parameter :: n = 40000
  real(8) :: u(-1:n + 2), flux(0:n), wind(0:n), upwind, slope, left, right
  integer :: limiter(0:n), i, step
  do i = -1, n + 2
    u(i) = mod(abs(i) / 37, 5)
  end do
  do i = 0, n
    wind(i) = (mod(i / 9, 7) - 3) * 0.01d0
    limiter(i) = mod(i / 3, 3)
  end do
  !$acc data copy(u) copyin(wind, limiter) create(flux)
  do step = 1, 400
    !$acc parallel loop private(upwind, slope, left, right)
    do i = 0, n
      right = u(i + 1) - u(i)
      if (wind(i) >= 0) then
        upwind = u(i)
        left = u(i) - u(i - 1)
      else
        upwind = u(i + 1)
        left = u(i + 2) - u(i + 1)
      end if
      if (left * right <= 0) then
        slope = 0
      else
        select case (limiter(i))
        case (0)
          slope = sign(min(abs(left), abs(right)), left)
        case (1)
          slope = 2 * left * right / (left + right)
        case default
          slope = 0.25d0 * (left + right)
        end select
      end if
      flux(i) = wind(i) * upwind + 0.5d0 * abs(wind(i)) * slope
    end do
    !$acc parallel loop
    do i = 1, n
      u(i) = u(i) - (flux(i) - flux(i - 1))
    end do
  end do
  !$acc end data
  print '(F0.3)', maxval(u)
end program
