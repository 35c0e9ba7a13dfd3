// Two ways of moving data that compilers do not find by themselves. Each has a plain twin where it is used,
// which gives the same result.
#pragma once

#ifdef __x86_64__
#include <immintrin.h>

#include <array>
#include <cstdint>

#include "cpu/batch.hpp"
#include "physics/coordinates.hpp"

namespace forcelink::cpu::avx512 {

static_assert(lanes == 16);

/// The packed positions of one row of a list, word by word.
struct PackedRow {
  /// Loading whole packed positions and transposing them is faster than the gather instructions.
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

/// Appends first + k, unless that is `itself` or `end` or more, for each k whose `beyond` is negative. It
/// writes a whole vector, and returns the new end.
__attribute__((target("avx512f,popcnt"))) inline std::uint32_t* append_near(
    std::uint32_t* out, const float* beyond, std::uint32_t first, std::uint32_t end, std::uint32_t itself) {
  const __m512i indices = _mm512_add_epi32(
      _mm512_set1_epi32(int(first)), _mm512_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  __mmask16 in_range = _mm512_cmplt_epu32_mask(indices, _mm512_set1_epi32(int(end)));
  in_range = _mm512_mask_cmpneq_epu32_mask(in_range, indices, _mm512_set1_epi32(int(itself)));
  in_range = _mm512_mask_cmp_ps_mask(in_range, _mm512_loadu_ps(beyond), _mm512_setzero_ps(), _CMP_LT_OQ);
  _mm512_storeu_si512(out, _mm512_mask_compress_epi32(indices, in_range, indices));
  return out + __builtin_popcount(in_range);
}

}  // namespace forcelink::cpu::avx512
#endif
