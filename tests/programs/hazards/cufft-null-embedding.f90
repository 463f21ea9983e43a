use cudafor, only: cudaDeviceSynchronize
use cufft
implicit none
complex :: signal(2, 2) = reshape([1, 2, 3, 5], [2, 2])
integer :: plan, status
status = cufftPlanMany(plan, 1, 2, null(), 1, 2, null(), 1, 2, cufft_c2c, 2)
!$acc data copyin(signal)
!$acc host_data use_device(signal)
status = cufftExecC2C(plan, signal, signal, cufft_forward) + cudaDeviceSynchronize()
!$acc end host_data
print '(i0)', nint(signal(1, 1)%re)  ! expect: stale-host
!$acc update self(signal)
!$acc end data
print '(*(i0,:,1x))', status, nint(signal%re)
end
