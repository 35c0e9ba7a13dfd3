// Sums whose order is fixed, so that they repeat bit for bit.
#pragma once

#include "cuda/kernels/arguments.hpp"

namespace forcelink::cuda {

/// Every thread of the block must call this. Thread k, for k below `count`, gets the block's total of
/// values[k].
template <int count, int threads> __device__ __forceinline__ double block_total(const double* values) {
  constexpr int warps = threads / warp_size;
  __shared__ double by_warp[warps][count];
#pragma unroll
  for (int k = 0; k < count; ++k) {
    double sum = values[k];
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
      sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % warp_size == 0) by_warp[threadIdx.x / warp_size][k] = sum;
  }
  __syncthreads();
  double total = 0;
  for (int warp = 0; warp < warps && threadIdx.x < count; ++warp) total += by_warp[warp][threadIdx.x];
  return total;
}

/// Row k of `rows` gets each block's total of values[k].
template <int count, int threads>
__device__ __forceinline__ void store_block_totals(const double* values, double* rows) {
  const double total = block_total<count, threads>(values);
  if (threadIdx.x < count) rows[uint64_t{threadIdx.x} * gridDim.x + blockIdx.x] = total;
}

}  // namespace forcelink::cuda
