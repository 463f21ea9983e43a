! What the modules `cublas` and `cublas_v2` share: the constants, and the routines that they rename.
module cublas_common
  implicit none
  integer(4), parameter :: cublas_status_success = 0, cublas_status_not_initialized = 1, cublas_status_invalid_value = 7
  integer(4), parameter :: cublas_op_n = 0, cublas_op_t = 1, cublas_op_c = 2
  integer(4), parameter :: cublas_fill_mode_lower = 0, cublas_fill_mode_upper = 1
  integer(4), parameter :: cublas_diag_non_unit = 0, cublas_diag_unit = 1, cublas_side_left = 0, cublas_side_right = 1
  integer(4), parameter :: cublas_pointer_mode_host = 0, cublas_pointer_mode_device = 1

  type, bind(c) :: cublasHandle
    integer(8) :: handle
  end type

  integer(4), external :: cublasCreate, cublasDestroy, cublasSetStream, cublasGetStream, cublasSetPointerMode
  integer(4), external :: cublasInit, cublasShutdown
!repeat S D C Z
  integer(4), external :: cublas$1axpy_v2, cublas$1copy_v2, cublas$1swap_v2, cublas$1scal_v2, cublasI$1amax_v2
  integer(4), external :: cublas$1gemv_v2, cublas$1gemm_v2, cublas$1syrk_v2, cublas$1trsm_v2
  integer(4), external :: cublas$1geam, cublas$1gemmStridedBatched
!end repeat
!repeat Sdot Ddot Cdotu Zdotu Cdotc Zdotc Snrm2 Dnrm2 Scnrm2 Dznrm2 Sasum Dasum Scasum Dzasum Sger Dger
  integer(4), external :: cublas$1_v2
!end repeat
!repeat S D C Z
  external :: overloaded$1axpy, overloaded$1copy, overloaded$1swap, overloaded$1scal, overloaded$1gemv, overloaded$1gemm
  external :: overloaded$1syrk, overloaded$1trsm
  integer(4), external :: overloadedI$1amax
!end repeat
  external :: overloadedSger, overloadedDger
  real(4), external :: overloadedSdot, overloadedSnrm2, overloadedScnrm2, overloadedSasum, overloadedScasum
  real(8), external :: overloadedDdot, overloadedDnrm2, overloadedDznrm2, overloadedDasum, overloadedDzasum
  complex(4), external :: overloadedCdotu, overloadedCdotc
  complex(8), external :: overloadedZdotu, overloadedZdotc
end module
