program main
  type record
    integer, pointer :: p(:)
  end type
  type(record) :: s
  integer, target :: a(4) = 1
  integer :: i
  s%p => a
  !$acc data copy(s)
  !$acc data copy(s%p)
  !$acc update device(s%p)
  !$acc parallel loop
  do i = 1, 4
    s%p(i) = s%p(i) + 1
  end do
  !$acc end data
  !$acc end data
  print '(i0)', a(1)
end program
