! as written: a 11 21 12 22
integer :: a(2, 2), i, j
a = 0
!$acc parallel loop
do concurrent (i = 1:2, j = 1:2, i /= j)
  a(i, j) = 10 * i + j
end do
print '(a, 4(1x, i0))', 'a', a
end
