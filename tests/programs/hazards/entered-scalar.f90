! `enter data` is not a visible clause, so the region changes neither copy of the scalar (IMP-6).
real :: s
s = 0
!$acc enter data copyin(s)
!$acc serial
s = 3
!$acc end serial
!$acc exit data copyout(s)
print *, s ! expect: lost-write
end
