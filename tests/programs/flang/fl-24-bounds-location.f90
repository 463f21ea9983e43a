! as written: location.f90:7:
integer :: a(2, 2) = 0, m, n, queue = 0
m = 1
n = 1
!$acc data copyin(m, n)
m = 2
n = 2
!$acc parallel loop collapse(2)
do j = 1, n ! expect: stale-device
  do i = 1, m ! expect: stale-device
    a(i, j) = 1
  end do
end do
!$acc end data
print '(i0)', sum(a)
!$acc serial copyin(queue)
queue = 1
!$acc end serial
!$acc wait(queue) ! expect: stale-host
end
