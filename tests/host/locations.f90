program locations
  implicit none
  integer :: a(0:2, -1:1) = reshape([4, 9, 2, 9, 5, 2, 8, 1, 1], [3, 3])
  real :: x(5) = [1.5, 3.0, 3.0, -2.0, 0.0]
  logical :: flags(4) = [.false., .true., .false., .true.]
  complex :: z(2) = [(1, 1), (2, 0)]
  print *, maxloc(a), maxloc(a, back=.true.), minloc(a), minloc(a, a > 2), maxloc(a, a > 99)
  print *, maxloc(a, 1), minloc(a, 2, back=.true.), maxloc(a, 2, a < 4, kind=2)
  print *, maxloc(x), maxloc(x, 1, back=.true.), minloc(x, kind=8), maxloc(x(2:1))
  print *, findloc(a, 2), findloc(a, 2, back=.true.), findloc(a, 7), findloc(a, 9, dim=1), findloc(a, 1, 2, a > 0)
  print *, findloc(x, 3), findloc(a, 5.0), findloc(flags, .true., back=.true.), findloc(z, 2)
end program
