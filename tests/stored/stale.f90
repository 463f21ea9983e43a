real :: a(4) = 1
!$acc data copy(a)
!$acc parallel loop
do i = 1, 4
  a(i) = 2
end do
print *, a(3)
!$acc end data
end
