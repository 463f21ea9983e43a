real :: top = -9
!$acc parallel reduction(max:top)
top = max(top, -1.0)
!$acc end parallel
print '(f0.1)', top
end
