// Loads that say more than C++ can: when they must start, and which caches they use.
#pragma once

#include "cuda/kernels/arguments.hpp"

namespace forcelink::cuda {

__device__ __forceinline__ void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

/// To save registers, the assembler moves each load to where it is used, and there it waits alone. It does
/// not move a load_here() past this.
__device__ __forceinline__ void keep_loads_here(uint32_t lanes = ~0U) { __syncwarp(lanes); }

/// Unlike the compiler's own, it reads 16 bytes at once even if some of them are not used. So does __ldca(),
/// but that is a stronger load, which cost a melt of polymers a quarter of its speed.
template <class T> __device__ __forceinline__ T load_here(const T* address) {
  static_assert(alignof(T) == (sizeof(T) < 16 ? sizeof(T) : 16));
  uint32_t words[sizeof(T) / 4];
  if constexpr (sizeof(T) == 4) {
    asm volatile("ld.global.b32 %0, [%1];" : "=r"(words[0]) : "l"(address));
  } else if constexpr (sizeof(T) == 8) {
    asm volatile("ld.global.v2.b32 {%0, %1}, [%2];" : "=r"(words[0]), "=r"(words[1]) : "l"(address));
  } else {
#pragma unroll
    for (uint32_t k = 0; k < sizeof(T) / 4; k += 4)
      asm volatile("ld.global.v4.b32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(words[k]), "=r"(words[k + 1]), "=r"(words[k + 2]), "=r"(words[k + 3])
                   : "l"(reinterpret_cast<const uint32_t*>(address) + k));
  }
  T value;
  memcpy(&value, words, sizeof value);
  return value;
}

/// It is read once: leave the caches to the packed positions.
__device__ __forceinline__ NeighborQuad stream_in(const NeighborQuad* quad) {
  const uint4 four = __ldcs(reinterpret_cast<const uint4*>(quad));
  return {four.x, four.y, four.z, four.w};
}

/// It takes no room at all in the first-level cache, of which tiles leave little for a force's tables.
__device__ __forceinline__ NeighborQuad stream_past(const NeighborQuad* quad) {
  NeighborQuad words;
  asm volatile("ld.global.L1::no_allocate.v4.b32 {%0, %1, %2, %3}, [%4];"
               : "=r"(words.indices[0]), "=r"(words.indices[1]), "=r"(words.indices[2]),
                 "=r"(words.indices[3])
               : "l"(quad));
  return words;
}

}  // namespace forcelink::cuda
