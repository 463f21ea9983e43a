module shapes
  implicit none
  private
  public :: polygon, perimeter, made, operator(.scaled.), assignment(=), triangle, square
  enum, bind(c)
    enumerator :: triangle = 3, square
  end enum
  integer, protected :: made = 0
  type polygon
    real, allocatable :: corner(:, :)
  end type
  interface polygon
    module function regular(sides) result(p)
      integer, intent(in) :: sides
      type(polygon) :: p
    end function
  end interface
  interface operator(.scaled.)
    module procedure scaled
  end interface
  interface assignment(=)
    module procedure describe
  end interface
  interface
    elemental real module function perimeter(p)
      type(polygon), intent(in) :: p
    end function
  end interface
contains
  type(polygon) function scaled(p, factor)
    type(polygon), intent(in) :: p
    real, intent(in) :: factor
    scaled = polygon(p%corner*factor)
  end function
  subroutine describe(text, p)
    character(*), intent(out) :: text
    type(polygon), intent(in) :: p
    write (text, '(i0,"-gon of ",f0.3)') size(p%corner, 2), perimeter(p)
  end subroutine
end module
submodule(shapes) geometry
  real, parameter :: turn = 8*atan(1.0)
contains
  module procedure regular
    integer :: k
    made = made + 1
    p%corner = reshape([(cos(turn*k/sides), sin(turn*k/sides), k=1, sides)], [2, sides])
  end procedure
  module procedure perimeter
    perimeter = sum(norm2(p%corner - cshift(p%corner, 1, 2), 1))
  end procedure
end submodule
program submodules
  use shapes
  character(30) :: text
  text = polygon(square) .scaled. 2.0
  print *, text, perimeter([polygon(triangle), polygon(6)])
  print *, made
end program
