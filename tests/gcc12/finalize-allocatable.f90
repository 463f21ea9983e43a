program main
  integer, allocatable :: c(:)
  integer :: b(4), i
  c = [1, 1, 1, 1]
  !$acc enter data copyin(c)
  !$acc enter data copyin(c)
  !$acc exit data delete(c) finalize
  !$acc data create(b)
  !$acc parallel loop
  do i = 1, 4
    c(i) = c(i) + 1
  end do
  !$acc end data
  print '(i0)', c(1)
end program
