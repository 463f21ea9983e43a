module operations
  implicit none
  type span
    integer :: low, high
  end type
contains
  pure integer function minus(a, b)
    integer, intent(in) :: a, b
    minus = a - b
  end function
  pure real(8) function mean(a, b)
    real(8), value :: a, b
    mean = (a + b)/2
  end function
  pure type(span) function hull(a, b)
    type(span), intent(in) :: a, b
    hull = span(min(a%low, b%low), max(a%high, b%high))
  end function
end module
program reductions
  use operations
  implicit none
  integer :: a(2, 3) = reshape([20, 1, 2, 3, 4, 5], [2, 3])
  print *, reduce(a, minus), reduce(a, minus, 2), reduce(a, minus, mask=a > 99, identity=-1)
  print *, reduce(dble(a), mean), reduce(dble(a), mean, dim=1)
  print *, reduce([span(2, 3), span(1, 2), span(5, 9)], hull)
end program
