program where_forall
  implicit none
  type cell
    integer, pointer :: p
  end type
  integer, target :: a(6) = [3, -1, 4, -1, 5, 0]
  integer :: m(4, 4), i, j, order(6) = [2, 3, 1, 6, 5, 4]
  type(cell) :: cells(3)
  where (a > 0)
    a = a(6:1:-1) + 10
  elsewhere(a < 0)
    a = -a
  elsewhere
    a = 99
  end where
  print *, a
  m = reshape([(i, i=1, 16)], [4, 4])
  forall (i=1:4, j=1:4, i /= j) m(i, j) = m(j, i)
  forall (i=2:4) m(i, :i) = m(i - 1, :i)
  forall (i=1:6) order(order(i)) = i
  print *, m, order
  forall (i=1:3) cells(i)%p => a(i)
  forall (i=1:3) cells(i)%p => cells(4 - i)%p
  print *, (cells(i)%p, i=1, 3)
  do concurrent(i=1:4, j=1:4, i > j)
    m(i, j) = 0
  end do
  print *, m
end program
