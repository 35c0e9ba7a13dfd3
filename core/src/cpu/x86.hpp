// Ways of moving data that compilers do not find by themselves. Each has a plain twin where it is used.
//
// Loading whole packed positions and transposing them is faster than the gather instructions.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>

#include <array>
#include <cstdint>
#include <utility>

#include "cpu/batch.hpp"
#include "physics/coordinates.hpp"

namespace forcelink::cpu::avx512 {

static_assert(lanes == 16);

/// The packed positions of one row of a list, word by word.
struct PackedRow {
  __attribute__((target("avx512f")))
  PackedRow(const PackedPosition<float>* packed_positions, const std::uint32_t* indices) {
    constexpr __mmask16 all = 0xffff;  // g++ 12 warns of the forms with no mask
    __m512 four[4];                    // packed positions k, k + 4, k + 8 and k + 12
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k) {
      const auto packed = [&](int part) {
        return reinterpret_cast<const __m128*>(packed_positions + indices[k + 4 * part]);
      };
      four[k] = _mm512_maskz_broadcast_f32x4(all, *packed(0));
      four[k] = _mm512_mask_broadcast_f32x4(four[k], 0x00f0, *packed(1));
      four[k] = _mm512_mask_broadcast_f32x4(four[k], 0x0f00, *packed(2));
      four[k] = _mm512_mask_broadcast_f32x4(four[k], 0xf000, *packed(3));
    }
    const __m512 xy01 = _mm512_maskz_unpacklo_ps(all, four[0], four[1]);
    const __m512 xy23 = _mm512_maskz_unpacklo_ps(all, four[2], four[3]);
    const __m512 rest01 = _mm512_maskz_unpackhi_ps(all, four[0], four[1]);
    const __m512 rest23 = _mm512_maskz_unpackhi_ps(all, four[2], four[3]);
    _mm512_store_ps(x.data(), _mm512_maskz_shuffle_ps(all, xy01, xy23, 0x44));
    _mm512_store_ps(y.data(), _mm512_maskz_shuffle_ps(all, xy01, xy23, 0xee));
    _mm512_store_ps(z.data(), _mm512_maskz_shuffle_ps(all, rest01, rest23, 0x44));
    _mm512_store_ps(particle_class.data(), _mm512_maskz_shuffle_ps(all, rest01, rest23, 0xee));
  }

  PackedPosition<float> operator[](int lane) const {
    return {x[lane], y[lane], z[lane], particle_class[lane]};
  }

  alignas(64) std::array<std::uint32_t, lanes> x, y, z, particle_class;
};

}  // namespace forcelink::cpu::avx512

namespace forcelink::cpu::avx2 {

/// Eight groups of four words, word by word.
struct Transposed {
  /// group(n) is the address of the n-th.
  __attribute__((target("avx2"))) explicit Transposed(const auto& group) {
    __m256 two[4];  // groups n and n + 4
#pragma GCC unroll 4
    for (int n = 0; n < 4; ++n)
      two[n] = _mm256_loadu2_m128(reinterpret_cast<const float*>(group(n + 4)),
                                  reinterpret_cast<const float*>(group(n)));
    const __m256 low01 = _mm256_unpacklo_ps(two[0], two[1]), low23 = _mm256_unpacklo_ps(two[2], two[3]);
    const __m256 high01 = _mm256_unpackhi_ps(two[0], two[1]), high23 = _mm256_unpackhi_ps(two[2], two[3]);
    words[0] = _mm256_shuffle_ps(low01, low23, 0x44);
    words[1] = _mm256_shuffle_ps(low01, low23, 0xee);
    words[2] = _mm256_shuffle_ps(high01, high23, 0x44);
    words[3] = _mm256_shuffle_ps(high01, high23, 0xee);
  }

  __m256 words[4];
};

/// As PairRows::find() does, for one row or more.
template <bool tilted, bool has_classes> struct RowSeparations {
  const PackedPosition<float>* packed_positions;
  Matrix<float> to_space;
  float ceiling;

  template <class Rows>
  __attribute__((target("avx2,fma"))) void operator()(const std::uint32_t* neighbors, int count,
                                                      const std::uint32_t* ahead, Rows& rows) const {
    const PackedPosition<float>* const positions = packed_positions;
    const Matrix<float> m = to_space;  // copies can stay in registers
    const __m256 most = _mm256_set1_ps(ceiling);
    // A row is finished while the next is loaded, since the processor does not look so far ahead.
    Differences low = load(positions, neighbors, 0, 0, rows), high = load(positions, neighbors, 0, 8, rows);
    for (int row = lanes; row < count; row += lanes) {
      _mm_prefetch(ahead + row, _MM_HINT_T0);
      const Differences next_low = load(positions, neighbors, row, 0, rows);
      store(low, m, most, row - lanes, 0, rows);
      low = next_low;
      const Differences next_high = load(positions, neighbors, row, 8, rows);
      store(high, m, most, row - lanes, 8, rows);
      high = next_high;
    }
    _mm_prefetch(ahead, _MM_HINT_T0);
    store(low, m, most, count - lanes, 0, rows);
    store(high, m, most, count - lanes, 8, rows);
  }

 private:
  /// Of eight pairs, in packed units.
  struct Differences {
    __m256 a, b, c;
  };

  /// For half a row, from this lane on. It also sets their cells.
  __attribute__((target("avx2,fma"))) static Differences load(const PackedPosition<float>* positions,
                                                              const std::uint32_t* neighbors, int row,
                                                              int lane, auto& rows) {
    const int k = row + lane;
    const Transposed others([&](int n) { return positions + neighbors[k + n]; });
    if constexpr (has_classes) {
      const __m256i classes = _mm256_castps_si256(others.words[3]);
      _mm256_store_si256(reinterpret_cast<__m256i*>(&rows.cells[k]),
                         _mm256_add_epi32(words(&rows.first_cell[lane]), classes));
    }
    return {from(&rows.own_x[lane], others.words[0]), from(&rows.own_y[lane], others.words[1]),
            from(&rows.own_z[lane], others.words[2])};
  }

  __attribute__((target("avx2,fma"))) static void store(const Differences& d, const Matrix<float>& m,
                                                        __m256 most, int row, int lane, auto& rows) {
    const int k = row + lane;
    const __m256 x = tilted ? m.xx * d.a + m.xy * d.b + m.xz * d.c : m.xx * d.a;
    const __m256 y = tilted ? m.yx * d.a + m.yy * d.b + m.yz * d.c : m.yy * d.b;
    const __m256 z = tilted ? m.zx * d.a + m.zy * d.b + m.zz * d.c : m.zz * d.c;
    _mm256_store_ps(&rows.x[k], x);
    _mm256_store_ps(&rows.y[k], y);
    _mm256_store_ps(&rows.z[k], z);
    _mm256_store_ps(&rows.r_squared[k], _mm256_min_ps(x * x + y * y + z * z, most));
  }

  __attribute__((target("avx2,fma"))) static __m256i words(const void* first) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(first));
  }

  __attribute__((target("avx2,fma"))) static __m256 from(const std::uint32_t* own, __m256 others) {
    return _mm256_cvtepi32_ps(_mm256_sub_epi32(words(own), _mm256_castps_si256(others)));
  }
};

/// Makes eight rows from a column for each lane. The columns are `stride` apart.
inline __attribute__((target("avx2"))) void transpose(const std::uint32_t* columns, std::size_t stride,
                                                      std::uint32_t* rows) {
#pragma GCC unroll 4
  for (int part = 0; part < 4; ++part) {
    const int row = part / 2 * 4, lane = part % 2 * 8;
    const Transposed entries([&](int n) { return columns + (lane + n) * stride + row; });
    auto* to = reinterpret_cast<float(*)[lanes]>(rows) + row;
#pragma GCC unroll 4
    for (int k = 0; k < 4; ++k) _mm256_storeu_ps(to[k] + lane, entries.words[k]);
  }
}

/// As cpu::compress() does, for words of four bytes. It may write eight more.
template <class... Words>
__attribute__((target("avx2,popcnt"))) int compress(const std::int32_t* keep, int count,
                                                    std::pair<const Words*, Words*>... columns) {
  int kept = 0;
  for (int k = 0; k < count; k += 8) {
    const int bits = _mm256_movemask_ps(_mm256_loadu_ps(reinterpret_cast<const float*>(keep + k)));
    const __m256i order = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(&places_of_ones[bits]));
    (_mm256_storeu_ps(
         reinterpret_cast<float*>(columns.second + kept),
         _mm256_permutevar8x32_ps(_mm256_loadu_ps(reinterpret_cast<const float*>(columns.first + k)), order)),
     ...);
    kept += __builtin_popcount(bits);
  }
  return kept;
}

}  // namespace forcelink::cpu::avx2
#endif
