! Each gang starts from the host's value. Only the host's later read misses the gangs' writes.
program main
  implicit none
  integer :: values(4), offset, i
  offset = 1
  !$acc parallel num_gangs(4) copyout(values)
  offset = offset + 1
  !$acc loop gang
  do i = 1, 4
    values(i) = offset
  end do
  !$acc end parallel
  print '(i0)', sum(values)
  print '(i0)', offset  ! expect: lost-write
end program main
