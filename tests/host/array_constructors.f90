program array_constructors
  implicit none
  type named
    character(:), allocatable :: name
  end type
  type(named), allocatable :: list(:)
  integer, allocatable :: a(:)
  integer :: i, j, n = 4
  a = [((i*j, j=1, i), i=1, n)]
  print *, a
  a = [a(2:3), (upto(i), i=0, n), 99]
  print *, a
  print *, [real :: (i, 0.5, i=1, n, 2)], size([(upto(i), i=1, n - 4)])
  print *, [(repeat(achar(96 + i), n - 2), i=1, n)]
  list = [named('first')]
  list = [list, (named(repeat('x', i)), i=1, 2)]
  print *, (list(i)%name, ' ', i=1, size(list))
contains
  function upto(n)
    integer, intent(in) :: n
    integer, allocatable :: upto(:)
    integer :: k
    upto = [(k, k=1, n)]
  end function
end program
