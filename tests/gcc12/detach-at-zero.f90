program main
  type record
    integer, pointer :: p(:)
  end type
  type(record) :: s
  integer, target :: a(4) = 1
  s%p => a
  !$acc data copyin(s)
  !$acc data copyin(s%p)
  !$acc end data
  !$acc exit data delete(s%p)
  !$acc end data
  print '(i0)', a(1)
end program
