! as written: a 7 7
integer :: a(2), n
n = 4
!$acc serial
block
  integer :: n
  n = 7
  a(1) = n
end block
a(2) = n
!$acc end serial
print '(a, 2(1x, i0))', 'a', a
end
