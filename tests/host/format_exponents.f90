program format_exponents
  implicit none
  real(8) :: values(9) = [0d0, 1d0, -0.99996d0, 999.9996d0, 12345.678d0, 1d-5, -4.2d-100, 1d300, 5d-324]
  integer :: i
  do i = 1, size(values)
    print '(e12.4,d12.4,es12.3,en13.3,e12.3e3,es9.2e1,e8.3)', spread(values(i), 1, 7)
    print '(1p,e12.4,3p,e12.4,-1p,e12.4,0p,1x,es0.2,1x,e0.3,es12.2e0,es8.0,en9.0)', spread(values(i), 1, 8)
  end do
  print '(ex15.3,1x,ex0.0,ex24.0,ex12.1e2)', 1.5, 0.1, 0.1d0, -255.9
end program
