#include "cuda/kernels/overlap.cuh"

#include "cuda/resources.hpp"

namespace forcelink::cuda {
namespace {

__global__ void sample_kernel() { wait_for_earlier_kernels(); }

}  // namespace

bool kernels_may_overlap() {
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, sample_kernel), "cudaFuncGetAttributes");
  return attributes.ptxVersion >= 90;
}

}  // namespace forcelink::cuda
