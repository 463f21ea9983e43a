! as written: total 4
integer :: total, i
total = 1
!$acc serial loop copyin(total) reduction(+:total)
do i = 1, 2
  total = total + i
end do
print '(a, i0)', 'total ', total ! accsim: allow(stale-host)
end
