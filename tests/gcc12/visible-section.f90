program main
  integer :: a(4) = 1, i
  !$acc data copy(a(3:4))
  !$acc parallel loop
  do i = 3, 4
    a(i) = a(i) + 1
  end do
  !$acc end data
  print '(i0)', a(4)
end program
