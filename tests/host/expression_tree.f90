module expressions
  implicit none
  type, abstract :: expression
  contains
    procedure(evaluator), deferred :: at
  end type
  abstract interface
    real function evaluator(self, x)
      import
      class(expression), intent(in) :: self
      real, intent(in) :: x
    end function
  end interface
  type, extends(expression) :: linear
    real :: slope = 1, offset = 0
  contains
    procedure :: at => linear_at
  end type
  type, extends(expression) :: binary
    character :: operator
    class(expression), allocatable :: left, right
  contains
    procedure :: at => binary_at
  end type
contains
  real function linear_at(self, x)
    class(linear), intent(in) :: self
    real, intent(in) :: x
    linear_at = self%slope*x + self%offset
  end function
  recursive real function binary_at(self, x) result(y)
    class(binary), intent(in) :: self
    real, intent(in) :: x
    y = self%left%at(x)
    if (self%operator == '+') y = y + self%right%at(x)
    if (self%operator == '*') y = y*self%right%at(x)
  end function
  function join(a, operator, b) result(c)
    class(expression), intent(in) :: a, b
    character, intent(in) :: operator
    class(expression), allocatable :: c
    c = binary(operator, a, b)
  end function
  recursive integer function depth(e) result(d)
    class(expression), intent(in) :: e
    select type (e)
    type is (binary)
      d = 1 + max(depth(e%left), depth(e%right))
    class default
      d = 1
    end select
  end function
end module
program expression_tree
  use expressions
  implicit none
  class(expression), allocatable :: e
  integer :: i
  e = linear()
  do i = 1, 4
    e = join(e, merge('+', '*', mod(i, 2) == 0), join(linear(offset=i), '*', e))
    print *, depth(e), e%at(0.5)
  end do
end program
