program format_general
  implicit none
  real :: values(10) = [0.0, 0.0999, 0.09996, 0.1, 1.0, 99.94, 999.4, 999.6, -1e10, 123456789.0]
  integer :: i
  do i = 1, size(values)
    print '(a,g11.3,g12.3e3,g6.3,1x,g0,1x,g0.4,1p,g12.3,a)', '[', spread(values(i), 1, 6), ']'
  end do
  print '(*(g0,:,", "))', 1, 2.5d0, 'text', .false., (1.0, -2.0), 1d-7, 1d15
end program
