! The device, stream and event routines of CUDA Fortran.
module cudafor
  use, intrinsic :: iso_c_binding
  implicit none
  integer, parameter :: cuda_stream_kind = 8, cuda_count_kind = 8, cuda_event_kind = 8
  integer(4), parameter :: cudaSuccess = 0, cudaErrorInvalidValue = 1, cudaErrorMemoryAllocation = 2
  integer(4), parameter :: cudaErrorNoDevice = 100, cudaErrorInvalidDevice = 101, cudaErrorNotReady = 600
  integer(4), parameter :: cudaStreamDefault = 0, cudaStreamNonBlocking = 1
  integer(4), parameter :: cudaEventDefault = 0, cudaEventBlockingSync = 1, cudaEventDisableTiming = 2

  type, bind(c) :: cudaEvent
    integer(8) :: handle
  end type

  type :: cudaDeviceProp
    sequence
    character(256) :: name
    integer(1) :: identifiers(32)
    integer(8) :: totalGlobalMem, sharedMemPerBlock
    integer(4) :: regsPerBlock, warpSize
    integer(8) :: memPitch
    integer(4) :: maxThreadsPerBlock, maxThreadsDim(3), maxGridSize(3), clockRate
    integer(8) :: totalConstMem
    integer(4) :: major, minor
    integer(8) :: textureAlignment, texturePitchAlignment
    integer(4) :: deviceOverlap, multiProcessorCount
  end type

  integer(4), external :: cudaGetDeviceCount, cudaGetDevice, cudaSetDevice, cudaGetDeviceProperties, cudaMemGetInfo
  integer(4), external :: cudaDeviceSynchronize, cudaThreadSynchronize, cudaGetLastError, cudaPeekAtLastError
  integer(4), external :: cudaStreamCreate, cudaStreamCreateWithFlags, cudaStreamCreateWithPriority, cudaStreamDestroy
  integer(4), external :: cudaStreamSynchronize, cudaStreamQuery, cudaStreamWaitEvent
  integer(4), external :: cudaEventCreate, cudaEventCreateWithFlags, cudaEventDestroy, cudaEventRecord
  integer(4), external :: cudaEventSynchronize, cudaEventQuery, cudaEventElapsedTime
  character(256), external :: cudaGetErrorString
  external :: cudaProfilerStart, cudaProfilerStop
end module
