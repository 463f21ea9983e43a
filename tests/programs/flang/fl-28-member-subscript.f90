! as written: a 10 10
type field
  integer, allocatable :: v(:)
end type
type(field) :: x(2)
integer :: a(2)
x(1)%v = [10]
x(2)%v = [20]
k = 1
!$acc data copyin(x, x(2)%v)
!$acc parallel loop copyin(x(k)%v)
do k = 1, 2
  a(k) = x(k)%v(1)
end do
!$acc end data
print '(a, 2(1x, i0))', 'a', a
end
