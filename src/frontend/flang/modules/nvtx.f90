! NVIDIA's annotations for profilers.
module nvtx
  implicit none
  external :: nvtxStartRange, nvtxEndRange
  integer(4), external :: nvtxRangePush, nvtxRangePop
end module
