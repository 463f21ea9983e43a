program main
  use openacc
  type record
    integer, pointer :: p(:)
  end type
  type(record) :: s
  integer, target :: a(4) = 1
  s%p => a
  !$acc enter data copyin(s%p)
  print '(l1)', acc_is_present(s)
  !$acc exit data delete(s%p)
end program
