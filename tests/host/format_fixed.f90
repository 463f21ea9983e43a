program format_fixed
  implicit none
  real :: values(9) = [0.0, -0.0, 0.5, -0.004, 0.005, 1.5, 2.5, 99.995, -12345.678]
  integer :: i
  do i = 1, size(values)
    print '(f8.2,f6.0,f4.2,f3.2,1x,f0.3,1x,f0.0,sp,f9.1)', spread(values(i), 1, 7)
  end do
  print '(2p,f10.2,-2p,f10.4,0p,f10.2)', 1.234, 1.234, 1.234
  print '(f0.1)', 1d22, 1d23, huge(1.0)
  print '(f40.35)', 0.1d0, 1d-30
  print '(dc,f6.2,dp,f6.2)', 3.14, 3.14
end program
