! as written: 5 6
integer :: w(4) = 0, out(1)
!$acc serial private(w(2:3))
w(2) = 5
out = w(2) + 1
!$acc end serial
print '(i0, 1x, i0)', w(2), out
end
