! as written: 1 1 2 2 3 3
! Each of three gangs counts the iterations that it runs, so the result depends on the schedule.
! flags: --allow loop-race
integer :: order(6) = 0, count, step
count = 0
step = -2
!$acc parallel num_gangs(3) firstprivate(count)
!$acc loop gang
do j = 6, 1, step
  do i = 1, 2
    if (i == 2) exit
  end do
  count = count + 1
  order(7 - j:8 - j) = count
end do
!$acc end parallel
print '(*(i0, :, 1x))', order
end
