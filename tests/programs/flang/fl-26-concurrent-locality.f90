! as written: flang cannot compile
integer :: a(3), work(2), offset, total
offset = 10
total = 1
!$acc data copyout(a)
!$acc parallel loop num_gangs(2) default(present)
do concurrent (integer(8) :: i = 1:3) local(work) local_init(offset) reduce(+:total)
  work = i
  offset = offset + kind(i)
  a(i) = sum(work) + offset
  total = total + i
end do
!$acc end data
print '(*(1x, i0))', a, offset, total
end
