// The separations of a block's particles from their neighbours, for some rows of its list at a time.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <span>

#include "cpu/batch.hpp"
#include "cpu/pass_arguments.hpp"
#include "cpu/x86.hpp"

namespace forcelink::cpu {

template <class Real> struct PairRows {
  /// As many as let the arrays of a plain pair force stay in the first-level cache.
  static constexpr int capacity = 2816 / sizeof(Real);
  using Word = typename PackedPosition<Real>::Word;

  /// Turns to the block that starts at this particle. Lanes past the last particle repeat it.
  void start(const PassArguments<Real>& pass, std::uint32_t first) {
    const PackedPosition<Real>* packed = pass.particles.frame.packed_positions + first;
    const auto class_count = std::int32_t(pass.plan.class_count);
    const auto take = [&](int lane, int from) {
      particle[lane] = first + from;
      own_x[lane] = packed[from].x;
      own_y[lane] = packed[from].y;
      own_z[lane] = packed[from].z;
      first_cell[lane] = std::int32_t(packed[from].particle_class) * class_count;
    };
    if (const std::uint32_t left = pass.count - first; left < lanes) {
      for (int lane = 0; lane < lanes; ++lane) take(lane, std::min(lane, int(left) - 1));
      return;
    }
    FORCELINK_VECTOR_LOOP
    for (int lane = 0; lane < lanes; ++lane) take(lane, lane);
  }

  /// Fills the arrays for some whole rows, and meanwhile fetches as many from `ahead` into the cache.
  /// No `r_squared` is more than `ceiling`, and that of the padding is `ceiling`.
  void find(const PassArguments<Real>& pass, std::span<const std::uint32_t> rows, const std::uint32_t* ahead,
            Real ceiling = std::numeric_limits<Real>::infinity()) {
    neighbors = rows.data();
    count = static_cast<int>(rows.size());
    const bool has_classes = pass.plan.class_count > 1;
    if (pass.is_tilted) {
      separate<true, true>(pass, ahead, ceiling);
    } else {
      has_classes ? separate<false, true>(pass, ahead, ceiling)
                  : separate<false, false>(pass, ahead, ceiling);
    }
    put_padding_at(ceiling);
  }

  /// Calls work(k, lane) for each pair k, in vectors.
  void for_each(const auto& work) const {
    for (int row = 0, end = count; row < end; row += lanes) {
      FORCELINK_VECTOR_LOOP
      for (int lane = 0; lane < lanes; ++lane) work(row + lane, lane);
    }
  }

  [[nodiscard]] Triple<Real> separation(int k) const { return {x[k], y[k], z[k]}; }

  // By lane:
  alignas(64) std::array<std::uint32_t, lanes> particle;
  alignas(64) std::array<std::int32_t, lanes> first_cell;
  alignas(64) std::array<Word, lanes> own_x, own_y, own_z;

  // By pair:
  alignas(64) std::array<Real, capacity + lanes> x, y, z, r_squared;
  alignas(64) std::array<std::int32_t, capacity + lanes> cells;  ///< not set if there is only one class
  const std::uint32_t* neighbors = nullptr;
  int count = 0;

 private:
  /// Padding ends a column, so it is only in the last few rows.
  void put_padding_at(Real ceiling) {
    const std::uint32_t* others = neighbors;
    for (int row = count - lanes, padded = 1; row >= 0 && padded != 0; row -= lanes) {
      padded = 0;
      FORCELINK_VECTOR_LOOP
      for (int lane = 0; lane < lanes; ++lane) {
        const bool is_padding = others[row + lane] == particle[lane];
        const Real found = r_squared[row + lane];
        r_squared[row + lane] = is_padding ? ceiling : found;
        padded |= int{is_padding};
      }
    }
  }

  template <bool tilted, bool has_classes>
  void separate(const PassArguments<Real>& pass, const std::uint32_t* ahead, Real ceiling) {
    const Frame<Real>& frame = pass.particles.frame;
    const PackedPosition<Real>* packed_positions = frame.packed_positions;
    const std::uint32_t* others = neighbors;
    const Metric<Real> metric = pass.metric;  // copies can stay in registers
    const auto store = [&](int k, int lane, const Triple<Real>& r, Word other_class) {
      x[k] = r.x;
      y[k] = r.y;
      z[k] = r.z;
      r_squared[k] = std::min(dot(r, r), ceiling);
      if constexpr (has_classes) cells[k] = first_cell[lane] + std::int32_t(other_class);
    };
    const auto separate_row = [&](int row, const auto& packed) {
      FORCELINK_PREFETCH(ahead + row);
      FORCELINK_VECTOR_LOOP
      for (int lane = 0; lane < lanes; ++lane) {
        const PackedPosition<Real> own{own_x[lane], own_y[lane], own_z[lane], 0}, other = packed[lane];
        store(row + lane, lane, metric.template separation<tilted>(own, other), other.particle_class);
      }
    };
    if constexpr (sizeof(Real) == 4) {
      if (pass.plan.fine_separations) {
        for (int k = 0; k < count; ++k) {
          store(k, k % lanes,
                metric.template separation<true>(frame.position(particle[k % lanes]),
                                                 frame.position(others[k])),
                packed_positions[others[k]].particle_class);
        }
        return;
      }
#ifdef __x86_64__
      if (pass.instruction_set == FORCELINK_CPU_AVX2)
        return avx2::RowSeparations<tilted, has_classes>{packed_positions, metric.packed_to_space, ceiling}(
            others, count, ahead, *this);
      if (pass.instruction_set == FORCELINK_CPU_AVX512) {
        for (int row = 0, end = count; row < end; row += lanes)
          separate_row(row, avx512::PackedRow(packed_positions, others + row));
        return;
      }
#endif
    }
    for (int row = 0, end = count; row < end; row += lanes) {
      std::array<PackedPosition<Real>, lanes> packed;
#pragma GCC unroll 16
      for (int lane = 0; lane < lanes; ++lane) packed[lane] = packed_positions[others[row + lane]];
      separate_row(row, packed);
    }
  }
};

}  // namespace forcelink::cpu
