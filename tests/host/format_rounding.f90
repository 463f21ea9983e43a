program format_rounding
  implicit none
  real(8) :: values(7) = [0.125d0, -0.125d0, 0.375d0, 0.001d0, -0.001d0, 9.995d0, 0.1d0]
  real :: low, high
  integer :: i
  character(3) :: text = '0.1'
  do i = 1, size(values)
    print '(rn,f7.2,ru,f7.2,rd,f7.2,rz,f7.2,rc,f7.2,rp,f7.2)', spread(values(i), 1, 6)
    print '(rn,e10.2,ru,e10.2,rd,e10.2,rz,e10.2,rc,e10.2)', spread(values(i), 1, 5)
  end do
  write (*, '(f5.1)', round='up') 0.11
  read (text, '(rd,f3.1)') low
  read (text, '(ru,f3.1)') high
  print '(2z9)', low, high
end program
