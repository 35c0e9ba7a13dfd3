// Reduces quantities of particles to totals by bin.
//
// Sums are made in fixed point, so no result depends on the order of the atomic additions. The scale follows
// from the largest term, and two words leave each term exact to 2^-60 of that or better.
#pragma once

#include "physics/quantities.hpp"

#ifndef __CUDACC__
#include <atomic>
#include <bit>
#endif

namespace forcelink::observing {

#ifdef __CUDACC__
/// Returns what was there.
template <class T> __device__ T add_atomically(T& to, T part) {
  if constexpr (sizeof(T) == 4) return atomicAdd(&to, part);
  if constexpr (sizeof(T) == 8) return atomicAdd(reinterpret_cast<unsigned long long*>(&to), part);
}

/// Atomics on one word take turns. So if a whole warp has the same `word`, its first thread gets all their
/// parts joined, and the others get 0.
template <class Join> __device__ uint64_t pooled(const uint64_t& word, uint64_t part, Join join) {
  int is_shared = 0;
  if (__activemask() == ~0U) __match_all_sync(~0U, reinterpret_cast<unsigned long long>(&word), &is_shared);
  if (is_shared == 0) return part;
  for (int distance = 16; distance > 0; distance /= 2)
    part = join(part, __shfl_xor_sync(~0U, static_cast<unsigned long long>(part), distance));
  return threadIdx.x % 32 == 0 ? part : 0;
}
__device__ inline void add_to_total(uint64_t& to, uint64_t part) {
  part = pooled(to, part, [](uint64_t a, uint64_t b) { return a + b; });
  if (part != 0) add_atomically(to, part);
}
__device__ inline void raise_atomically(uint64_t& to, uint64_t least) {
  least = pooled(to, least, [](uint64_t a, uint64_t b) { return a > b ? a : b; });
  if (least != 0 && *static_cast<volatile uint64_t*>(&to) < least)
    atomicMax(reinterpret_cast<unsigned long long*>(&to), least);
}
__device__ inline uint64_t bits_of(double number) { return __double_as_longlong(number); }
__device__ inline double from_bits(uint64_t bits) { return __longlong_as_double(bits); }
/// A warp pools its parts of a single bin, and spreads those of several over the copies.
__device__ inline uint32_t copy_for(uint32_t k, uint32_t copies, uint32_t bins) {
  return (bins == 1 ? k / 32 : k) % copies;
}
#define FORCELINK_ATOMIC __device__
#else
template <class T> T add_atomically(T& to, T part) {
  return std::atomic_ref(to).fetch_add(part, std::memory_order_relaxed);
}
inline void add_to_total(uint64_t& to, uint64_t part) {
  if (part != 0) add_atomically(to, part);
}
inline void raise_atomically(uint64_t& to, uint64_t least) {
  const std::atomic_ref word(to);
  for (uint64_t seen = word.load(std::memory_order_relaxed);
       seen < least && !word.compare_exchange_weak(seen, least);) {
  }
}
inline uint64_t bits_of(double number) { return std::bit_cast<uint64_t>(number); }
inline double from_bits(uint64_t bits) { return std::bit_cast<double>(bits); }
inline uint32_t copy_for(uint32_t k, uint32_t copies, uint32_t /*bins*/) { return k / 512 * 37 % copies; }
#define FORCELINK_ATOMIC
#endif

/// Adds an axis to each particle's bin. A bin is a whole number, and is negative for one that is left out.
struct FindBin {
  Column earlier, value;
  double from, to;
  uint32_t bins;
  double* results;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    const double x = value[i], place = fmin(floor((x - from) / (to - from) * bins), bins - 1.0);
    results[i] = earlier[i] >= 0 && x >= from && x <= to ? earlier[i] * bins + place : -1;
  }
};

/// Gives each particle the number that a table has for its bin, or NaN.
struct Spread {
  Column bins;
  const double* table;
  double* results;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    results[i] = bins[i] >= 0 ? table[uint32_t(bins[i])] : not_a_number<double>();
  }
};

/// Its words are the bits of the largest size of each value; and then for each copy of each bin, the count
/// and a Total of each value. All start at 0.
struct BinTotals {
  static constexpr uint32_t max_values = 8;

  enum class Kind : uint32_t { sum, least, greatest };

  struct Total {
    uint64_t high, low, failures;  ///< for the least or the greatest, `high` is an ordered_bits()
  };

  Kind kind;
  Column bins, factor;
  Column values[max_values];
  uint32_t value_count, bin_count, copies;
  int digits;  ///< that each word takes of a term: few enough for a sum over all particles to fit
  uint64_t* words;

  [[nodiscard]] FORCELINK_SHARED uint64_t first_word(uint64_t copy, uint64_t bin) const {
    return max_values + (copy * bin_count + bin) * (1 + 3 * value_count);
  }

  /// A term times 2 to this power is below 2^digits.
  [[nodiscard]] FORCELINK_SHARED int exponent_for(uint64_t largest) const {
    return digits + 1022 - int(largest >> 52);
  }

  /// As unsigned numbers, these are in the order of the doubles.
  static FORCELINK_SHARED uint64_t ordered_bits(uint64_t bits) {
    return bits >> 63 != 0 ? ~bits : bits | 1ULL << 63;
  }
  static FORCELINK_SHARED uint64_t plain_bits(uint64_t ordered) {
    return ordered >> 63 != 0 ? ordered ^ 1ULL << 63 : ~ordered;
  }
};

struct FindLargest : BinTotals {
  FORCELINK_ATOMIC void operator()(uint32_t i) const {
    for (uint32_t k = 0; k < value_count; ++k) {
      const double value = values[k][i] * factor[i];
      // The exponent alone, which few particles raise.
      raise_atomically(words[k], bins[i] >= 0 && is_finite(value) ? bits_of(fabs(value)) >> 52 << 52 : 0);
    }
  }
};

/// For sums, it follows FindLargest.
struct AddToBins : BinTotals {
  FORCELINK_ATOMIC void operator()(uint32_t i) const {
    const bool counts = bins[i] >= 0;  // if not it adds zeros, so that a warp stays together
    uint64_t* const bin = words + first_word(copy_for(i, copies, bin_count), counts ? uint32_t(bins[i]) : 0);
    add_to_total(*bin, counts ? 1 : 0);
    for (uint32_t k = 0; k < value_count; ++k) {
      Total& total = reinterpret_cast<Total*>(bin + 1)[k];
      const double value = values[k][i] * factor[i];
      const bool is_term = counts && is_finite(value);
      if (counts && !is_term) add_atomically<uint64_t>(total.failures, 1);
      if (kind != Kind::sum) {
        raise_atomically(total.high,
                         is_term ? ordered_bits(bits_of(kind == Kind::least ? -value : value)) : 0);
        continue;
      }
      const double scaled = is_term ? ldexp(value, exponent_for(words[k])) : 0, whole = trunc(scaled);
      add_to_total(total.high, uint64_t(int64_t(whole)));
      add_to_total(total.low, uint64_t(int64_t(ldexp(scaled - whole, digits))));
    }
  }
};

}  // namespace forcelink::observing
