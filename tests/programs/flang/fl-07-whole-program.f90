! as written: present: F
module m
  integer :: a(2)
  !$acc declare create(a)
end module
use m
use openacc
!$acc exit data delete(a)
print '(a, l2)', 'present:', acc_is_present(a)
end
