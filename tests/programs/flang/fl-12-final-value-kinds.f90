! as written: last -1
integer(8) :: wide, bound
integer(1) :: narrow
integer :: last(3)
wide = -1
narrow = -1
i = -1
bound = 4
!$acc serial
do wide = 1, 5
end do
do narrow = -100, 100, 20
end do
do i = 1, bound
end do
last = [int(wide), int(narrow), i]
!$acc end serial
print '(a, 3(1x, i0))', 'last', last
end
