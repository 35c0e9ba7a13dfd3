// A brick's tile during a pass.
//
// Coordinates in a tile are whole numbers of quanta from its centre, on one lattice for the whole box, and
// are exact as floats. So a separation is one subtraction, and two tiles agree on it to the last bit.
#pragma once

#include "cuda/kernels/arguments.hpp"

namespace forcelink::cuda {

template <class Program> class Tile {
 public:
  struct alignas(16) Slot {
    Triple<float> position;
    uint32_t label;

    [[nodiscard]] __device__ __forceinline__ uint32_t index() const { return label >> class_bits; }
    [[nodiscard]] __device__ __forceinline__ uint32_t particle_class() const {
      return label & ((1U << class_bits) - 1);
    }
  };

  __device__ __forceinline__ Tile(const Arguments<float>& args, const Metric<float>& metric,
                                  const Brick& brick)
      : quantum_(args.list.bricks.quantum) {
    extern __shared__ uint4 tile_memory[];
    // This keeps it in a register, where the compiler would work it out again for each row.
    address_ = __shfl_sync(~0U, uint32_t(__cvta_generic_to_shared(tile_memory)), 0);
    const Triple<int>& zoom = args.particles.frame.zoom;
    center_ = {brick.center.x << zoom.x, brick.center.y << zoom.y, brick.center.z << zoom.z, 0};
    const Matrix<float>& m = metric.packed_to_space;
    const float per_quantum = 1 / quantum_;  // which is exact
    const auto whole = [&](float element) { return __float2int_rn(element * per_quantum * 0x1p32F); };
    to_quanta_ = {whole(m.xx), whole(m.yy), whole(m.zz), whole(m.xy), whole(m.xz),
                  whole(m.yz), whole(m.yx), whole(m.zx), whole(m.zy)};
    carry_ =
        in_quanta({int32_t(center_.x), int32_t(center_.y), int32_t(center_.z)}, {}).template as<uint32_t>();
  }

  /// Every thread of the block must call this, and then wait for the others.
  __device__ __forceinline__ void fill(const Arguments<float>& args, const Brick& brick) const {
    constexpr uint32_t stride = brick_threads / octet_size, batch = octets_at_once / stride;
    const BrickView& bricks = args.list.bricks;
    const uint32_t* octets = bricks.octets_of(blockIdx.x) + threadIdx.x / octet_size;
    const uint32_t count = brick.octets * octet_size;
    uint32_t next[batch];
#pragma unroll
    for (uint32_t k = 0; k < batch; ++k) next[k] = octets[k * stride];
#pragma unroll 1
    for (uint32_t first = threadIdx.x; first < count; first += batch * brick_threads) {
      uint32_t indices[batch];
      uint4 packed[batch];
      octets += octets_at_once;
#pragma unroll
      for (uint32_t k = 0; k < batch; ++k) {
        indices[k] = min(next[k] * octet_size + threadIdx.x % octet_size, args.particle_count - 1);
        packed[k] = reinterpret_cast<const uint4*>(args.particles.frame.packed_positions)[indices[k]];
        next[k] = octets[k * stride];
      }
#pragma unroll
      for (uint32_t k = 0; k < batch; ++k) {
        const uint32_t slot = first + k * brick_threads;
        Triple<float> at = position_of({packed[k].x, packed[k].y, packed[k].z, 0});
        if (k == 0 && slot < octet_size) at.x = quantum_ * 0x1p29F;
        // As an `if`, this would take the load with it, to wait alone.
        asm volatile(
            "{ .reg .pred p; setp.lt.u32 p, %0, %1; @p st.shared.v4.b32 [%2], {%3, %4, %5, %6}; }" ::"r"(
                slot),
            "r"(count), "r"(address() + slot * uint32_t(sizeof(Slot))), "f"(at.x), "f"(at.y), "f"(at.z),
            "r"(indices[k] << class_bits | (class_bits > 0 ? packed[k].w : 0)));
      }
    }
  }

  [[nodiscard]] __device__ __forceinline__ Triple<float> position_of(const PackedPosition<float>& at) const {
    const Triple<int64_t> fine =
        in_quanta({int32_t(at.x - center_.x), int32_t(at.y - center_.y), int32_t(at.z - center_.z)},
                  carry_.template as<int64_t>());
    return Triple<int32_t>{int32_t(fine.x >> 32), int32_t(fine.y >> 32), int32_t(fine.z >> 32)}.as<float>() *
           quantum_;
  }

  [[nodiscard]] __device__ __forceinline__ uint32_t address() const { return address_; }

  /// How many bytes into a tile the slot is that one half of a word of a list names.
  static __device__ __forceinline__ uint32_t place_of(uint32_t word, int half) {
    constexpr uint32_t sizes = sizeof(Slot) << 24 | sizeof(Slot);
    return half == 0 ? __dp2a_lo(word, sizes, 0U) : __dp2a_hi(word, sizes, 0U);
  }

  static __device__ __forceinline__ Slot slot_at(uint32_t address) {
    // One load of 16 bytes meets no conflict of banks, where two narrower ones would.
    Slot slot;
    asm volatile("ld.shared.v4.b32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(slot.position.x), "=f"(slot.position.y), "=f"(slot.position.z), "=r"(slot.label)
                 : "r"(address));
    return slot;
  }

 private:
  static constexpr uint32_t class_bits = bits_for(Program::class_count);

  /// Adds a packed vector to `sum`, which has 32 bits after the point.
  [[nodiscard]] __device__ __forceinline__ Triple<int64_t> in_quanta(const Triple<int32_t>& packed,
                                                                     Triple<int64_t> sum) const {
    const auto add = [](int64_t& to, int32_t a, int32_t b) {
      asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(to) : "r"(a), "r"(b));
    };
    const Matrix<int32_t>& m = to_quanta_;
    add(sum.x, m.xx, packed.x), add(sum.y, m.yy, packed.y), add(sum.z, m.zz, packed.z);
    if constexpr (Program::tilted) {
      add(sum.x, m.xy, packed.y), add(sum.y, m.yz, packed.z), add(sum.z, m.zx, packed.x);
      add(sum.x, m.xz, packed.z), add(sum.y, m.yx, packed.x), add(sum.z, m.zy, packed.y);
    }
    return sum;
  }

  PackedPosition<float> center_;
  Matrix<int32_t> to_quanta_;
  Triple<uint32_t> carry_;  ///< where the centre is within its quantum
  float quantum_;
  uint32_t address_;  ///< in shared memory
};

__device__ __forceinline__ void prefetch(const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

}  // namespace forcelink::cuda
