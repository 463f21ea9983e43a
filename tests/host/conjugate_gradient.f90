module sparse
  implicit none
  type csr
    integer :: n = 0
    integer, allocatable :: row(:), column(:)
    real(8), allocatable :: value(:)
  contains
    procedure :: apply
    generic :: operator(*) => apply
  end type
contains
  function laplacian(n) result(a)
    integer, intent(in) :: n
    type(csr) :: a
    integer :: i, j
    a%n = n
    a%row = [1]
    allocate (a%column(0), a%value(0))
    do i = 1, n
      do j = max(1, i - 1), min(n, i + 1)
        a%column = [a%column, j]
        a%value = [a%value, merge(2d0, -1d0, i == j)]
      end do
      a%row = [a%row, size(a%column) + 1]
    end do
  end function
  pure function apply(a, x) result(y)
    class(csr), intent(in) :: a
    real(8), intent(in) :: x(:)
    real(8) :: y(a%n)
    integer :: i
    do concurrent(i=1:a%n)
      associate (k => a%row(i), l => a%row(i + 1) - 1)
        y(i) = dot_product(a%value(k:l), x(a%column(k:l)))
      end associate
    end do
  end function
end module
program conjugate_gradient
  use sparse
  implicit none
  type(csr) :: a
  real(8), dimension(12) :: x, r, p, q
  real(8) :: old
  integer :: step
  a = laplacian(12)
  x = 0
  r = [(sin(real(step, 8)), step=1, 12)]
  p = r
  do step = 1, 50
    q = a*p
    old = sum(r**2)
    x = x + old/dot_product(p, q)*p
    r = r - old/dot_product(p, q)*q
    if (norm2(r) < 1d-10) exit
    write (*, '(i3,es20.11e3)') step, norm2(r)
    p = r + sum(r**2)/old*p
  end do
  print '(4f16.11)', x
end program
