program main
  integer, target :: a(4) = 1, b(4) = 1
  integer, pointer :: p(:)
  integer :: i
  p => a
  !$acc enter data copyin(p)
  p => b
  !$acc parallel loop
  do i = 1, 4
    p(i) = p(i) + 1
  end do
  print '(i0)', b(1)
  !$acc exit data delete(a)
end program
