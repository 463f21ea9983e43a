#ifndef ACCSIM_CUBLAS_V2_H
#define ACCSIM_CUBLAS_V2_H

#include <cuComplex.h>
#include <cuda_runtime_api.h>

typedef enum { CUBLAS_STATUS_SUCCESS = 0, CUBLAS_STATUS_NOT_INITIALIZED = 1, CUBLAS_STATUS_INVALID_VALUE = 7 } cublasStatus_t;
typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C } cublasOperation_t;
typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef struct cublasContext *cublasHandle_t;

#ifdef __cplusplus
extern "C" {
#endif

/* In the library, the names without the suffix belong to the older interface that has no handle. */
#define ACCSIM_CUBLAS(name, ...) cublasStatus_t cublas##name(cublasHandle_t, ##__VA_ARGS__) __asm__("cublas" #name "_v2");

#define ACCSIM_CUBLAS_TYPE(P, lower, T)                                                                                \
  ACCSIM_CUBLAS(P##axpy, int, const T *, const T *, int, T *, int)                                                     \
  ACCSIM_CUBLAS(P##copy, int, const T *, int, T *, int)                                                                \
  ACCSIM_CUBLAS(P##swap, int, T *, int, T *, int)                                                                      \
  ACCSIM_CUBLAS(P##scal, int, const T *, T *, int)                                                                     \
  ACCSIM_CUBLAS(I##lower##amax, int, const T *, int, int *)                                                            \
  ACCSIM_CUBLAS(P##gemv, cublasOperation_t, int, int, const T *, const T *, int, const T *, int, const T *, T *, int)  \
  ACCSIM_CUBLAS(P##gemm, cublasOperation_t, cublasOperation_t, int, int, int, const T *, const T *, int, const T *,    \
                int, const T *, T *, int)                                                                              \
  ACCSIM_CUBLAS(P##gemmStridedBatched, cublasOperation_t, cublasOperation_t, int, int, int, const T *, const T *, int, \
                long long, const T *, int, long long, const T *, T *, int, long long, int)                             \
  ACCSIM_CUBLAS(P##geam, cublasOperation_t, cublasOperation_t, int, int, const T *, const T *, int, const T *,         \
                const T *, int, T *, int)                                                                              \
  ACCSIM_CUBLAS(P##syrk, cublasFillMode_t, cublasOperation_t, int, int, const T *, const T *, int, const T *, T *, int) \
  ACCSIM_CUBLAS(P##trsm, cublasSideMode_t, cublasFillMode_t, cublasOperation_t, cublasDiagType_t, int, int, const T *, \
                const T *, int, T *, int)

#define ACCSIM_CUBLAS_REAL(P, complex_prefix, lower, T, C)                                                             \
  ACCSIM_CUBLAS(P##dot, int, const T *, int, const T *, int, T *)                                                      \
  ACCSIM_CUBLAS(complex_prefix##dotu, int, const C *, int, const C *, int, C *)                                        \
  ACCSIM_CUBLAS(complex_prefix##dotc, int, const C *, int, const C *, int, C *)                                        \
  ACCSIM_CUBLAS(P##nrm2, int, const T *, int, T *)                                                                     \
  ACCSIM_CUBLAS(P##asum, int, const T *, int, T *)                                                                     \
  ACCSIM_CUBLAS(P##lower##nrm2, int, const C *, int, T *)                                                              \
  ACCSIM_CUBLAS(P##lower##asum, int, const C *, int, T *)                                                              \
  ACCSIM_CUBLAS(P##ger, int, int, const T *, const T *, int, const T *, int, T *, int)

cublasStatus_t cublasCreate(cublasHandle_t *handle);
ACCSIM_CUBLAS(Destroy)
ACCSIM_CUBLAS(SetStream, cudaStream_t)
ACCSIM_CUBLAS(GetStream, cudaStream_t *)
ACCSIM_CUBLAS(SetPointerMode, cublasPointerMode_t)
ACCSIM_CUBLAS_TYPE(S, s, float)
ACCSIM_CUBLAS_TYPE(D, d, double)
ACCSIM_CUBLAS_TYPE(C, c, cuComplex)
ACCSIM_CUBLAS_TYPE(Z, z, cuDoubleComplex)
ACCSIM_CUBLAS_REAL(S, C, c, float, cuComplex)
ACCSIM_CUBLAS_REAL(D, Z, z, double, cuDoubleComplex)

#undef ACCSIM_CUBLAS
#undef ACCSIM_CUBLAS_TYPE
#undef ACCSIM_CUBLAS_REAL

#ifdef __cplusplus
}
#endif

#endif
