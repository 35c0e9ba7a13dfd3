// Sums whose order is fixed, so that they repeat bit for bit.
#pragma once

#include "cuda/kernels/arguments.hpp"

namespace forcelink::cuda {

/// Lane k gets the warp's total of values[k]. In each round a lane gives half of its values away, which takes
/// a fifth of the shuffles of a sum for each.
template <int count> __device__ __forceinline__ double total_by_lane(const double* values) {
  static_assert(count <= warp_size);
  double held[warp_size];
#pragma unroll
  for (int k = 0; k < warp_size; ++k) held[k] = k < count ? values[k] : 0;
#pragma unroll
  for (int half = warp_size / 2; half > 0; half /= 2) {
    const bool is_upper = (threadIdx.x & half) != 0;
#pragma unroll
    for (int k = 0; k < warp_size / 2; ++k) {
      if (k >= half) continue;
      const double low = held[k], high = held[k + half];
      held[k] = (is_upper ? high : low) + __shfl_xor_sync(~0U, is_upper ? low : high, half);
    }
  }
  return held[0];
}

/// Every thread of the block must call this. Thread k, for k below `count`, gets the total of values[k] over
/// the block's first `threads`.
template <int count, int threads> __device__ __forceinline__ double block_total(const double* values) {
  constexpr int warps = threads / warp_size;
  __shared__ double by_warp[warps][count];
  const uint32_t lane = threadIdx.x % warp_size;
  if constexpr (count > 12) {
    const double total = threadIdx.x < threads ? total_by_lane<count>(values) : 0;
    if (threadIdx.x < threads && lane < count) by_warp[threadIdx.x / warp_size][lane] = total;
  } else {
#pragma unroll
    for (int k = 0; k < count && threadIdx.x < threads; ++k) {
      double sum = values[k];
      for (int distance = warp_size / 2; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
      if (lane == 0) by_warp[threadIdx.x / warp_size][k] = sum;
    }
  }
  __syncthreads();
  double total = 0;
  for (int warp = 0; warp < warps && threadIdx.x < count; ++warp) total += by_warp[warp][threadIdx.x];
  return total;
}

/// Row k of `rows` gets each block's total of values[k].
template <int count, int threads>
__device__ __forceinline__ void store_block_totals(const double* values, double* rows, uint32_t stride) {
  const double total = block_total<count, threads>(values);
  if (threadIdx.x < count) rows[uint64_t{threadIdx.x} * stride + blockIdx.x] = total;
}

/// The same, where the block has eight threads or more for each row. Those that have no values help.
template <int count, int threads>
__device__ __forceinline__ void store_totals_with_help(const double* values, double* rows, uint32_t stride) {
  constexpr int helpers = 8;
  __shared__ double table[count][threads + 1];
#pragma unroll
  for (int k = 0; k < count && threadIdx.x < threads; ++k) table[k][threadIdx.x] = values[k];
  __syncthreads();
  const uint32_t row = threadIdx.x / helpers;
  double total = 0;
#pragma unroll
  for (int k = 0; k < threads; k += helpers) total += table[min(row, count - 1)][k + threadIdx.x % helpers];
  for (int distance = helpers / 2; distance > 0; distance /= 2)
    total += __shfl_xor_sync(~0U, total, distance);
  if (row < count && threadIdx.x % helpers == 0) rows[uint64_t{row} * stride + blockIdx.x] = total;
}

}  // namespace forcelink::cuda
