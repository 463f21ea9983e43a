! as written: a 1 0 1 0
integer :: a(2, 2)
a = 0
!$acc parallel loop collapse(2)
do j = 1, 2
  do i = 1, 1
    a(i, j) = 1
  end do
  a(2, j) = 9
end do
print '(a, 4(1x, i0))', 'a', a
end
