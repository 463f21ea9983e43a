! cuBLAS with the arguments of BLAS. The names of BLAS itself accept host addresses too.
module cublas
  use cublas_common
!repeat S D C Z
  use cublas_common, only: $1axpy => overloaded$1axpy, $1copy => overloaded$1copy, $1swap => overloaded$1swap
  use cublas_common, only: $1scal => overloaded$1scal, I$1amax => overloadedI$1amax, $1gemv => overloaded$1gemv
  use cublas_common, only: $1gemm => overloaded$1gemm, $1syrk => overloaded$1syrk, $1trsm => overloaded$1trsm
!end repeat
!repeat Sdot Ddot Cdotu Zdotu Cdotc Zdotc Snrm2 Dnrm2 Scnrm2 Dznrm2 Sasum Dasum Scasum Dzasum Sger Dger
  use cublas_common, only: $1 => overloaded$1
!end repeat
  implicit none
!repeat S D C Z
  external :: cublas$1axpy, cublas$1copy, cublas$1swap, cublas$1scal, cublas$1gemv, cublas$1gemm, cublas$1syrk, cublas$1trsm
  integer(4), external :: cublasI$1amax
!end repeat
  external :: cublasSger, cublasDger
  real(4), external :: cublasSdot, cublasSnrm2, cublasScnrm2, cublasSasum, cublasScasum
  real(8), external :: cublasDdot, cublasDnrm2, cublasDznrm2, cublasDasum, cublasDzasum
  complex(4), external :: cublasCdotu, cublasCdotc
  complex(8), external :: cublasZdotu, cublasZdotc
end module
