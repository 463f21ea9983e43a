! as written: location.f90:4:
integer :: a(1) = 0, b(1) = 0, c(1) = 0, old
!$acc serial create(a, b, c) copyout(old)
old = 0
!$acc atomic
a(1) = a(1) + 1 ! expect: uninitialized
!$ACC ATOMIC UPDATE
! Comments and blank lines are passed over.

b(1) = b(1) + 1 ! expect: uninitialized
!$acc atomic capture
old = &
  c(1)
c(1) = c(1) + 1 ! expect: uninitialized
!$acc end atomic
!$acc end serial
print '(a)', 'done'
end
