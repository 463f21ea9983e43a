program complex_functions
  implicit none
  complex(8) :: z(8) = [(0.3d0, -0.7d0), (-2d0, 0d0), (2d0, -0d0), (0d0, 3d0), (1d-20, 2d-20), (-3d9, 1d-3), &
                        (-400d0, 0.5d0), (0.999d0, 1d-9)]
  integer :: i
  do i = 1, size(z)
    print '(4es20.11e3)', asin(z(i)), acos(z(i)), atan(z(i)), asinh(z(i)), acosh(z(i)), atanh(z(i)), tanh(z(i)), sqrt(z(i))
  end do
  print '(4es20.11e3)', tan(z(:5))
end program
