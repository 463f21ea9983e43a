program array_assignment
  implicit none
  integer :: a(8), m(3, 3), i, picks(3) = [5, 1, 3]
  a = [(i, i=1, 8)]
  a(2:) = a(:7)
  a = a(8:1:-1)
  a(::2) = 0
  print *, a
  a(picks) = a(picks(3:1:-1)) + [10, 20, 30]
  print *, a, a(picks)
  m = 1
  m(2, :) = a(1:5:2)
  m = transpose(m)
  print *, m
  call double(m(1, :))
  call double(a(7:1:-3))
  print *, m, a
contains
  subroutine double(v)
    integer, intent(inout) :: v(3)
    v = 2*v
  end subroutine
end program
