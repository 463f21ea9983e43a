! as written: host-pointer-on-device
integer, target :: storage(4)
integer :: view(2), window(2)
pointer (view_address, view), (window_address, window)
storage = [1, 2, 3, 4]
view_address = loc(storage(2))
!$acc data copy(view)
!$acc parallel loop
do i = 1, 2
  view(i) = view(i) + 10
end do
!$acc end data
!$acc parallel loop copy(storage) private(window_address)
do i = 1, 2
  window_address = loc(storage(2 * i - 1))
  window(2) = -window(2)
end do
print '(*(1x, i0))', storage
end
