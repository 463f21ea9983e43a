! as written: i 2 found 2
! A DO variable is private (IMP-10).
integer :: a(3) = [0, 1, 0], found(1)
i = -1
!$acc kernels
do i = 1, 3
  if (a(i) > 0) exit
end do
found = i
!$acc end kernels
print '(2(a, i0))', 'i ', i, ' found ', found
end
