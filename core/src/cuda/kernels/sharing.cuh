// How a block's threads divide its particles among them. See Shape.
#pragma once

#include "cuda/kernels/arguments.hpp"

namespace forcelink::cuda {

template <uint32_t particle_count, uint32_t count> struct Sharing {
  static constexpr uint32_t particles = particle_count, shares = count, threads = particles * shares;

  static __device__ __forceinline__ uint32_t place() {
    return count == 1 ? threadIdx.x : threadIdx.x % particles;
  }
  static __device__ __forceinline__ uint32_t particle() { return blockIdx.x * particles + place(); }
  static __device__ __forceinline__ uint32_t share() { return count == 1 ? 0 : threadIdx.x / particles; }

  /// Calls use(share, value) with what each of this particle's threads gives, in order. Every thread of the
  /// block must call this.
  template <class T, class Use> static __device__ __forceinline__ void exchange(const T& own, Use use) {
    if constexpr (count == 1) {
      use(0, own);
    } else {
      __shared__ T values[count][particles];
      __syncthreads();  // in case this is a second call
      values[share()][place()] = own;
      __syncthreads();
#pragma unroll
      for (uint32_t k = 0; k < count; ++k) use(k, values[k][place()]);
    }
  }

  /// Likewise, and leaves the total in share 0's `value`.
  template <class T> static __device__ __forceinline__ void add_up(T& value) {
    exchange(value, [&](uint32_t from, const T& part) {
      if (from > 0 && share() == 0) value += part;
    });
  }
};

}  // namespace forcelink::cuda
