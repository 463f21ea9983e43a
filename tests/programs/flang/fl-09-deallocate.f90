! as written: error
module m
  integer, allocatable :: a(:)
  !$acc declare create(a)
end module
use m
use openacc
allocate (a(2))
print '(l1)', acc_is_present(a)
deallocate (a)
print '(a)', 'done'
end
