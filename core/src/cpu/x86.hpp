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

/// As PairRows::find() does for one row.
template <bool tilted, bool has_classes> struct RowSeparations {
  const PackedPosition<float>* packed_positions;
  Matrix<float> to_space;

  template <class Rows>
  __attribute__((target("avx2,fma"))) void operator()(const std::uint32_t* neighbors, int count,
                                                      const std::uint32_t* ahead, Rows& rows) const {
    const PackedPosition<float>* const positions = packed_positions;
    const Matrix<float> m = to_space;  // copies can stay in registers
    for (int row = 0; row < count; row += lanes) {
      _mm_prefetch(ahead + row, _MM_HINT_T0);
#pragma GCC unroll 2
      for (int lane = 0; lane < lanes; lane += 8) {
        const int k = row + lane;
        __m256 two[4];  // packed positions n and n + 4
#pragma GCC unroll 4
        for (int n = 0; n < 4; ++n)
          two[n] = _mm256_loadu2_m128(reinterpret_cast<const float*>(positions + neighbors[k + n + 4]),
                                      reinterpret_cast<const float*>(positions + neighbors[k + n]));
        const __m256 xy01 = _mm256_unpacklo_ps(two[0], two[1]), xy23 = _mm256_unpacklo_ps(two[2], two[3]);
        const __m256 rest01 = _mm256_unpackhi_ps(two[0], two[1]), rest23 = _mm256_unpackhi_ps(two[2], two[3]);
        const __m256 a = from(&rows.own_x[lane], _mm256_shuffle_ps(xy01, xy23, 0x44));
        const __m256 b = from(&rows.own_y[lane], _mm256_shuffle_ps(xy01, xy23, 0xee));
        const __m256 c = from(&rows.own_z[lane], _mm256_shuffle_ps(rest01, rest23, 0x44));
        const __m256 x = tilted ? m.xx * a + m.xy * b + m.xz * c : m.xx * a;
        const __m256 y = tilted ? m.yx * a + m.yy * b + m.yz * c : m.yy * b;
        const __m256 z = tilted ? m.zx * a + m.zy * b + m.zz * c : m.zz * c;
        const __m256i is_padding = _mm256_cmpeq_epi32(words(neighbors + k), words(&rows.particle[lane]));
        _mm256_store_ps(&rows.x[k], x);
        _mm256_store_ps(&rows.y[k], y);
        _mm256_store_ps(&rows.z[k], z);
        _mm256_store_ps(&rows.r_squared[k], _mm256_blendv_ps(x * x + y * y + z * z, _mm256_set1_ps(INFINITY),
                                                             _mm256_castsi256_ps(is_padding)));
        if constexpr (has_classes) {
          const __m256i classes = _mm256_castps_si256(_mm256_shuffle_ps(rest01, rest23, 0xee));
          _mm256_store_si256(reinterpret_cast<__m256i*>(&rows.cells[k]),
                             _mm256_add_epi32(words(&rows.first_cell[lane]), classes));
        }
      }
    }
  }

 private:
  __attribute__((target("avx2,fma"))) static __m256i words(const void* first) {
    return _mm256_loadu_si256(static_cast<const __m256i*>(first));
  }

  __attribute__((target("avx2,fma"))) static __m256 from(const std::uint32_t* own, __m256 others) {
    return _mm256_cvtepi32_ps(_mm256_sub_epi32(words(own), _mm256_castps_si256(others)));
  }
};

/// For each set of eight bits, the places of those that are 1.
inline constexpr auto places_of_ones = [] {
  std::array<std::array<std::uint8_t, 8>, 256> table{};
  for (unsigned bits = 0; bits < 256; ++bits) {
    for (std::uint8_t place = 0, count = 0; place < 8; ++place) {
      if ((bits >> place & 1) != 0) table[bits][count++] = place;
    }
  }
  return table;
}();

/// As cpu::compress() does, for words of four bytes. It may write eight more.
template <class... Words>
__attribute__((target("avx2,popcnt"))) int compress(const std::int32_t* keep, int count,
                                                    std::pair<const Words*, Words*>... columns) {
  int kept = 0;
  for (int k = 0; k < count; k += 8) {
    const int bits = _mm256_movemask_ps(_mm256_loadu_ps(reinterpret_cast<const float*>(keep + k)));
    const __m256i order = _mm256_cvtepu8_epi32(_mm_loadu_si64(&places_of_ones[bits]));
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
