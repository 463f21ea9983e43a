! as written: a 2 2 2
integer :: a(3)
a = 0
!$acc parallel num_gangs(2)
call increment_elements(a)
!$acc end parallel
print '(a, 3(1x, i0))', 'a', a
contains
subroutine increment_elements(a)
  !$acc routine gang
  integer :: a(3)
  do concurrent (i = 1:3)
    a(i) = a(i) + 1
  end do
end
end
