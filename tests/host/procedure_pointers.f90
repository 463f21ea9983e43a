program procedure_pointers
  implicit none
  abstract interface
    real function curve(x)
      real, intent(in) :: x
    end function
  end interface
  procedure(curve), pointer :: f => null()
  real :: slope
  print *, associated(f)
  slope = 3
  f => line
  print *, f(2.0), area(f), area(square), associated(f, line), associated(f, square)
contains
  real function line(x)
    real, intent(in) :: x
    line = slope*x
  end function
  real function square(x)
    real, intent(in) :: x
    square = x*x
  end function
  real function area(g)
    procedure(curve) :: g
    area = (g(0.0) + 4*g(0.5) + g(1.0))/6
  end function
end program
