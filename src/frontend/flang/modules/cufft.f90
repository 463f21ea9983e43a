! cuFFT. As in NVIDIA's module, the extents of a transform are in C's order.
module cufft
  implicit none
  integer(4), parameter :: cufft_success = 0, cufft_invalid_plan = 1, cufft_invalid_type = 3, cufft_invalid_size = 8
  integer(4), parameter :: cufft_forward = -1, cufft_inverse = 1
  integer(4), parameter :: cufft_r2c = 42, cufft_c2r = 44, cufft_c2c = 41, cufft_d2z = 106, cufft_z2d = 108, cufft_z2z = 105
  integer(4), external :: cufftCreate, cufftDestroy, cufftSetStream, cufftSetAutoAllocation, cufftSetWorkArea, cufftGetSize
!repeat 1d 2d 3d
  integer(4), external :: cufftPlan$1, cufftMakePlan$1
!end repeat
  ! These take `null()` for an embedding, which needs an explicit interface.
  interface
!repeat Plan: MakePlan:,worksize
    integer(4) function cufft$1Many(plan, rank, n, inembed, istride, idist, onembed, ostride, odist, ffttype, batch$2)
      implicit integer(4) (a-v), integer(8) (w)
      dimension :: n(*), inembed(*), onembed(*)
      optional :: inembed, onembed
      !dir$ ignore_tkr (r) n, (r) inembed, (r) onembed
    end function
!end repeat
  end interface
!repeat C2C R2C C2R Z2Z D2Z Z2D
  integer(4), external :: cufftExec$1
!end repeat
end module
