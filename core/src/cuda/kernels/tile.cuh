// A brick's tile during a pass.
//
// Coordinates in a tile are whole numbers of quanta from its centre, on one lattice for the whole box, and
// are exact as floats. So a separation is one instruction, and two tiles agree on it to the last bit.
#pragma once

#include "cuda/kernels/arguments.hpp"
#include "cuda/kernels/loads.cuh"

namespace forcelink::cuda {

template <class Program> class Tile {
 public:
  struct alignas(16) Slot {
    Triple<float> position;  ///< in quanta
    uint32_t label;          ///< its index, or else its charge; and in the last bits its class

    [[nodiscard]] __device__ __forceinline__ uint32_t index() const { return label >> class_bits; }
    [[nodiscard]] __device__ __forceinline__ float charge() const { return __uint_as_float(label); }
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
    carry_ = in_quanta({int32_t(center_.x), int32_t(center_.y), int32_t(center_.z)}, {}).fraction;
  }

  static __device__ __forceinline__ uint32_t label_of(uint32_t bits, uint32_t particle_class) {
    return class_bits > 0 ? bits >> class_bits << class_bits | particle_class : bits;
  }

  /// A warp copies four octets in each round of a batch. This gives one of them to each lane.
  static __device__ __forceinline__ uint32_t octets_of_batch(const BrickView& bricks, uint32_t batch) {
    const uint32_t lane = threadIdx.x % warp_size, round = batch * rounds + min(lane / per_warp, rounds - 1);
    return load_here(bricks.octets_of(blockIdx.x) +
                     (round * per_round + threadIdx.x / warp_size * per_warp + lane % per_warp));
  }

  /// Every thread of the block must call this, and then wait for the others.
  __device__ __forceinline__ void fill(const Arguments<float>& args, const Brick& brick,
                                       uint32_t first_octets) const {
    const uint32_t count = brick.octets * octet_size, lane = threadIdx.x % warp_size;
    uint32_t octets = first_octets;
#pragma unroll 1
    for (uint32_t batch = 0; batch * rounds * per_round < brick.octets;) {
      const uint32_t first = batch * rounds * brick_threads + threadIdx.x;
      uint32_t indices[rounds], labels[rounds];
      uint4 packed[rounds];
#pragma unroll
      for (uint32_t k = 0; k < rounds; ++k) {
        const uint32_t octet = __shfl_sync(~0U, octets, k * per_warp + lane / octet_size);
        indices[k] = min(octet * octet_size + lane % octet_size, args.particle_count - 1);
        // Past the first-level cache, which a force's tables may need.
        packed[k] =
            __ldcg(reinterpret_cast<const uint4*>(args.particles.frame.packed_positions) + indices[k]);
        labels[k] = Program::charges_in_tiles
                        ? __float_as_uint(__ldcg(args.particles.labels.charges + indices[k]))
                        : indices[k] << class_bits;
      }
      octets = octets_of_batch(args.list.bricks, ++batch);
      keep_loads_here();
#pragma unroll
      for (uint32_t k = 0; k < rounds; ++k) {
        const uint32_t slot = first + k * brick_threads;
        Triple<float> at = position_of({packed[k].x, packed[k].y, packed[k].z, 0});
        if (k == 0 && slot < octet_size) at.x = 0x1p29F;
        // As an `if`, this would take the load with it, to wait alone.
        asm volatile(
            "{ .reg .pred p; setp.lt.u32 p, %0, %1; @p st.shared.v4.b32 [%2], {%3, %4, %5, %6}; }" ::"r"(
                slot),
            "r"(count), "r"(address() + slot * uint32_t(sizeof(Slot))), "f"(at.x), "f"(at.y), "f"(at.z),
            "r"(label_of(labels[k], packed[k].w)));
      }
    }
  }

  [[nodiscard]] __device__ __forceinline__ Triple<float> in_space(const PackedPosition<float>& at) const {
    return position_of(at) * quantum_;
  }

  /// From a slot to a position in_space().
  [[nodiscard]] __device__ __forceinline__ Triple<float> separation(const Triple<float>& own,
                                                                    const Slot& other) const {
    return {fmaf(other.position.x, -quantum_, own.x), fmaf(other.position.y, -quantum_, own.y),
            fmaf(other.position.z, -quantum_, own.z)};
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

  static constexpr uint32_t per_warp = warp_size / octet_size, per_round = brick_threads / octet_size;
  static constexpr uint32_t rounds = 6;  ///< of a batch, whose loads are all under way at once
  static_assert(2 * rounds * per_round <= BrickView::zeros);

  /// With 32 bits after the point.
  struct Quanta {
    Triple<int32_t> whole;
    Triple<uint32_t> fraction;
  };

  /// Adds a packed vector to `sum`.
  [[nodiscard]] __device__ __forceinline__ Quanta in_quanta(const Triple<int32_t>& packed, Quanta sum) const {
    // The assembler makes one instruction of these two, and three of a product in 64 bits.
    const auto add = [](int32_t& whole, uint32_t& fraction, int32_t a, int32_t b) {
      asm("mad.lo.cc.s32 %1, %2, %3, %1; madc.hi.s32 %0, %2, %3, %0;"
          : "+r"(whole), "+r"(fraction)
          : "r"(a), "r"(b));
    };
    const Matrix<int32_t>& m = to_quanta_;
    const auto to_x = [&](int32_t a, int32_t b) { add(sum.whole.x, sum.fraction.x, a, b); };
    const auto to_y = [&](int32_t a, int32_t b) { add(sum.whole.y, sum.fraction.y, a, b); };
    const auto to_z = [&](int32_t a, int32_t b) { add(sum.whole.z, sum.fraction.z, a, b); };
    to_x(m.xx, packed.x), to_y(m.yy, packed.y), to_z(m.zz, packed.z);
    if constexpr (Program::tilted) {
      to_x(m.xy, packed.y), to_y(m.yz, packed.z), to_z(m.zx, packed.x);
      to_x(m.xz, packed.z), to_y(m.yx, packed.x), to_z(m.zy, packed.y);
    }
    return sum;
  }

  [[nodiscard]] __device__ __forceinline__ Triple<float> position_of(const PackedPosition<float>& at) const {
    return in_quanta({int32_t(at.x - center_.x), int32_t(at.y - center_.y), int32_t(at.z - center_.z)},
                     {{}, carry_})
        .whole.template as<float>();
  }

  PackedPosition<float> center_;
  Matrix<int32_t> to_quanta_;
  Triple<uint32_t> carry_;  ///< where the centre is within its quantum
  float quantum_;
  uint32_t address_;  ///< in shared memory
};

}  // namespace forcelink::cuda
