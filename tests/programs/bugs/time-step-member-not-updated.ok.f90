! The host halves a time step that is a member of a mapped type.
program main
  implicit none
  type params
    real(8) :: dt, nu
    integer :: steps
  end type
  type(params) :: p
  real(8) :: u(300)
  integer :: i, s
  p = params(0.5d0, 0.25d0, 4)
  u = 1
  !$acc data copy(u) copyin(p)
  do s = 1, p%steps
    !$acc parallel loop
    do i = 1, 300
      u(i) = u(i) + p%dt*p%nu
    end do
    p%dt = p%dt/2
    !$acc update device(p%dt)
  end do
  !$acc end data
  print '(F0.4)', sum(u)
end program
