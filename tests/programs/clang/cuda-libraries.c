// cuFFT against the definition of the transform, cuBLAS with a handle, and the ordering of streams and events.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cufft.h>
#include <math.h>
#include <nvtx3/nvToolsExt.h>
#include <openacc.h>
#include <stdio.h>

enum { ROWS = 3, COLUMNS = 4, HALF = COLUMNS / 2 + 1 };

static double get_sample(int row, int column) { return (5 * row + 3 * column * column) % 7; }

static void check_fft(void) {
    double data[ROWS][2 * HALF], error = 0;
    cufftHandle forward, inverse;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLUMNS; j++) data[i][j] = get_sample(i, j);
    cufftPlan2d(&forward, ROWS, COLUMNS, CUFFT_D2Z);
    cufftPlanMany(&inverse, 2, (int[]){ROWS, COLUMNS}, (int[]){ROWS, HALF}, 1, 0, (int[]){ROWS, COLUMNS}, 2, 0, CUFFT_Z2D, 1);
    double restored[ROWS][COLUMNS][2];
#pragma acc data copy(data) copyout(restored)
#pragma acc host_data use_device(data, restored)
    {
        cufftExecD2Z(forward, data[0], (cufftDoubleComplex *)data);
        cufftExecZ2D(inverse, (cufftDoubleComplex *)data, restored[0][0]);
    }
    for (int k = 0; k < ROWS; k++)
        for (int l = 0; l < HALF; l++) {
            double real = 0, imaginary = 0;
            for (int i = 0; i < ROWS; i++)
                for (int j = 0; j < COLUMNS; j++) {
                    double angle = -2 * M_PI * (1.0 * i * k / ROWS + 1.0 * j * l / COLUMNS);
                    real += get_sample(i, j) * cos(angle);
                    imaginary += get_sample(i, j) * sin(angle);
                    error += fabs(restored[i][j][0] - ROWS * COLUMNS * get_sample(i, j));
                }
            error += hypot(data[k][2 * l] - real, data[k][2 * l + 1] - imaginary);
        }
    printf("%d %d\n", error < 1e-9, cufftPlan1d(&forward, 0, CUFFT_C2C, 1) == CUFFT_INVALID_SIZE);
}

static void check_streams(void) {
    float x[4] = {1, 2, 3, 4}, transposed[4], *y, one = 1, zero = 0, product;
    cublasHandle_t handle;
    cudaStream_t stream;
    cudaEvent_t event;
    cublasCreate(&handle);
    cudaStreamCreate(&stream);
    cudaEventCreate(&event);
    cudaMalloc((void **)&y, sizeof x);
    cublasSetStream(handle, stream);
#pragma acc data copyin(x)
    {
#pragma acc parallel loop async(1)
        for (int i = 0; i < 4; i++) x[i] *= 2;
        cudaEventRecord(event, acc_get_cuda_stream(1));
        cudaStreamWaitEvent(stream, event, 0);
#pragma acc host_data use_device(x)
        {
            cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, 2, 2, &one, x, 2, &zero, NULL, 2, y, 2);
            cublasSdot(handle, 4, x, 1, y, 1, &product);
        }
        cudaMemcpyAsync(transposed, y, sizeof x, cudaMemcpyDeviceToHost, stream);
        cudaStreamSynchronize(stream);
    }
    printf("%g %g %g\n", transposed[1], transposed[2], product);
    cudaFree(y);
}

int main(void) {
    int count;
    cudaDeviceProp properties;
    nvtxRangePush("main");
    check_fft();
    check_streams();
    cudaGetDeviceCount(&count);
    cudaGetDeviceProperties(&properties, 0);
    printf("%d %d %s\n", properties.warpSize, nvtxRangePop(), cudaGetErrorString(cudaSetDevice(count)));
}
