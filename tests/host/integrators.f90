module integrators_m
  implicit none
  abstract interface
    function system(t, y) result(slope)
      real(8), intent(in) :: t, y(:)
      real(8) :: slope(size(y))
    end function
  end interface
  type solver
    procedure(system), pointer, nopass :: f => null()
    procedure(euler), pointer :: step => euler
    real(8) :: t = 0
  end type
contains
  subroutine euler(self, y, h)
    class(solver), intent(inout) :: self
    real(8), intent(inout) :: y(:)
    real(8), value :: h
    y = y + h*self%f(self%t, y)
    self%t = self%t + h
  end subroutine
  subroutine midpoint(self, y, h)
    class(solver), intent(inout) :: self
    real(8), intent(inout) :: y(:)
    real(8), value :: h
    y = y + h*self%f(self%t + h/2, y + h/2*self%f(self%t, y))
    self%t = self%t + h
  end subroutine
  function pendulum(t, y) result(slope)
    real(8), intent(in) :: t, y(:)
    real(8) :: slope(size(y))
    slope = [y(2), -sin(y(1)) - tanh(y(2)) + exp(-t)*t**1.5d0]
  end function
end module
program integrators
  use integrators_m
  implicit none
  type(solver) :: solvers(2)
  real(8) :: y(2, 2)
  integer :: i, k
  solvers(2)%step => midpoint
  y = spread([1d0, 0d0], 1, 2)
  do k = 1, 2
    solvers(k)%f => pendulum
    do i = 1, 40
      call solvers(k)%step(y(k, :), 0.05d0)
    end do
    print *, solvers(k)%t, y(k, :), associated(solvers(k)%step, euler)
  end do
end program
