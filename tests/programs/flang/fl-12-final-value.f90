! as written: last -1
integer :: last(1)
i = -1
!$acc serial
do i = 1, 5, 2
end do
last = i
!$acc end serial
print '(a, i0)', 'last ', last
end
