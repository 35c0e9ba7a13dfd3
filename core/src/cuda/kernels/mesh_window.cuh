// The part of a mesh that one block's particles touch. They are sorted, so it is usually small enough for
// shared memory.
#pragma once

#include "cuda/kernels/arguments.hpp"

namespace forcelink::cuda {

inline constexpr uint32_t window_bytes = 24 << 10;

class MeshWindow {
 public:
  /// Every thread of the block must call this.
  template <class Real, int order>
  __device__ __forceinline__ MeshWindow(const Stencil<Real, order>& own, const Triple<uint32_t>& mesh_size)
      : mesh_size_(mesh_size) {
    __shared__ Triple<uint32_t> anchor;
    __shared__ Triple<int32_t> low, high;
    const Triple<uint32_t> first{own.x.first, own.y.first, own.z.first};
    if (threadIdx.x == 0) anchor = first, low = high = {};
    __syncthreads();
    const auto nearest = [](int32_t apart, int32_t size) {
      return apart + (2 * apart >= size ? -size : 2 * apart < -size ? size : 0);
    };
    const Triple<int32_t> apart = (first - anchor).as<int32_t>();
    const Triple<int32_t> from_anchor{nearest(apart.x, mesh_size.x), nearest(apart.y, mesh_size.y),
                                      nearest(apart.z, mesh_size.z)};
    atomicMin(&low.x, from_anchor.x), atomicMin(&low.y, from_anchor.y), atomicMin(&low.z, from_anchor.z);
    atomicMax(&high.x, from_anchor.x), atomicMax(&high.y, from_anchor.y), atomicMax(&high.z, from_anchor.z);
    __syncthreads();
    size = (high - low + Triple<int32_t>{order, order, order}).as<uint32_t>();
    own_first = (from_anchor - low).as<uint32_t>();
    corner_ = anchor + low.as<uint32_t>() + mesh_size;
  }

  [[nodiscard]] __device__ __forceinline__ uint32_t points() const { return size.x * size.y * size.z; }

  /// Calls visit(place in the window, place in the mesh) for this thread's share of the points.
  template <class Visit> __device__ __forceinline__ void for_each_point(Visit visit) const {
    constexpr uint32_t lanes = 16, rows_at_once = block_size / lanes;
    const auto wrapped = [](uint32_t at, uint32_t length) {  // it is below four times the length
      at -= at >= 2 * length ? 2 * length : 0;
      return at - (at >= length ? length : 0);
    };
    const float per_row = 1 / float(size.y);
    for (uint32_t x = threadIdx.x % lanes; x < size.x; x += lanes) {
      const uint32_t along_x = wrapped(corner_.x + x, mesh_size_.x);
#pragma unroll 4
      for (uint32_t row = threadIdx.x / lanes; row < size.y * size.z; row += rows_at_once) {
        const auto z = uint32_t((float(row) + 0.5F) * per_row);
        visit(row * size.x + x, (wrapped(corner_.z + z, mesh_size_.z) * mesh_size_.y +
                                 wrapped(corner_.y + row - z * size.y, mesh_size_.y)) *
                                        mesh_size_.x +
                                    along_x);
      }
    }
  }

  Triple<uint32_t> size;
  Triple<uint32_t> own_first;  ///< where this thread's stencil starts in it

 private:
  Triple<uint32_t> mesh_size_, corner_;
};

}  // namespace forcelink::cuda
