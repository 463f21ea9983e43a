! cuBLAS, with a handle as the first argument of every routine.
module cublas_v2
  use cublas_common
!repeat S D C Z
  use cublas_common, only: cublas$1axpy => cublas$1axpy_v2, cublas$1copy => cublas$1copy_v2, cublas$1swap => cublas$1swap_v2
  use cublas_common, only: cublas$1scal => cublas$1scal_v2, cublasI$1amax => cublasI$1amax_v2
  use cublas_common, only: cublas$1gemv => cublas$1gemv_v2, cublas$1gemm => cublas$1gemm_v2
  use cublas_common, only: cublas$1syrk => cublas$1syrk_v2, cublas$1trsm => cublas$1trsm_v2
!end repeat
!repeat Sdot Ddot Cdotu Zdotu Cdotc Zdotc Snrm2 Dnrm2 Scnrm2 Dznrm2 Sasum Dasum Scasum Dzasum Sger Dger
  use cublas_common, only: cublas$1 => cublas$1_v2
!end repeat
end module
