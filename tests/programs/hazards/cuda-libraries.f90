! NVIDIA's libraries run on their stream's queue, and take device addresses.
use cudafor
use cufft
use cublas_v2
use nvtx
use openacc
implicit none
complex :: signal(4), spectrum(4)
real(8) :: x(4), total
type(cublasHandle) :: handle
integer :: plan, status, i
call nvtxStartRange('transform')
status = cufftPlan1d(plan, 4, cufft_c2c, 1) + cublasCreate(handle)
!$acc data create(signal, spectrum, x)
!$acc parallel loop async(1)
do i = 1, 4
  signal(i) = i
  x(i) = i
end do
!$acc host_data use_device(signal, spectrum, x)
status = cublasDnrm2(handle, 4, x, 1, total)  ! expect: async-race
status = cufftSetStream(plan, acc_get_cuda_stream(1))
status = cufftExecC2C(plan, signal, spectrum, cufft_forward)
!$acc end host_data
status = cudaStreamSynchronize(acc_get_cuda_stream(1))
!$acc update self(spectrum)
print '(*(i0,1x))', nint(spectrum%re), nint(spectrum%im), nint(total**2)
print '(a)', trim(cudaGetErrorString(status))
call nvtxEndRange()
status = cufftExecC2C(plan, signal, spectrum, cufft_forward)  ! expect: host-pointer-on-device
!$acc end data
end
