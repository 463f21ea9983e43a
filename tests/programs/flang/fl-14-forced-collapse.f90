! as written: sum 27
integer :: m(3, 2) = 0, t
!$acc serial loop collapse(force:2) private(t)
do j = 1, 2
  t = j
  do i = 1, 3
    m(i, j) = m(i, j) + t
  end do
end do
print '(a, i0)', 'sum ', sum(m)
end
