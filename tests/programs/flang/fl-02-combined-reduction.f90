! as written: error[loop-race]
integer :: total = 0
!$acc parallel loop reduction(+:total)
do i = 1, 4
  total = total + i
end do
print '(i0)', total
end
