! as written: on the device: F
use openacc
logical :: here = .false., there
!$acc serial self(here) copyout(there)
there = acc_on_device(acc_device_not_host)
!$acc end serial
print '(a, l2)', 'on the device:', there
end
