program main
  type record
    integer, pointer :: p(:)
  end type
  type(record) :: s
  integer, target :: a(4) = 1
  s%p => a
  !$acc enter data attach(s%p)
  print '(i0)', a(1)
end program
