// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3" (SC11).
#pragma once

#include "physics/portable.hpp"

namespace forcelink {

struct RandomBits {
  uint32_t a, b, c, d;
};

struct WideProduct {
  uint32_t low, high;
};

FORCELINK_SHARED WideProduct wide_product(uint32_t a, uint32_t b) {
#ifdef __CUDA_ARCH__
  WideProduct product;  // the compiler would spend a second instruction on it
  asm("{ .reg .u64 p; mul.wide.u32 p, %2, %3; mov.b64 {%0, %1}, p; }"
      : "=r"(product.low), "=r"(product.high)
      : "r"(a), "r"(b));
  return product;
#else
  const uint64_t product = uint64_t{a} * b;
  return {static_cast<uint32_t>(product), static_cast<uint32_t>(product >> 32)};
#endif
}

/// 128 random bits for each key and counter.
FORCELINK_SHARED RandomBits philox(uint64_t key, RandomBits counter) {
  auto key0 = static_cast<uint32_t>(key);
  auto key1 = static_cast<uint32_t>(key >> 32);
  for (int round = 0; round < 10; ++round) {
    const WideProduct first = wide_product(0xD2511F53, counter.a),
                      second = wide_product(0xCD9E8D57, counter.c);
    counter = {second.high ^ counter.b ^ key0, second.low, first.high ^ counter.d ^ key1, first.low};
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
  return counter;
}

enum class Purpose : uint32_t {
  initial_velocities,
  pair_noise,
  particle_noise,
  bath_noise,
  initial_positions,
  initial_types,
  initial_attributes,
  thermal_motion,
  thermostat_noise,
  insertion,
  division
};

/// The key of an independent stream. `index` tells streams of one purpose apart.
FORCELINK_SHARED uint64_t stream_key(uint64_t seed, Purpose purpose, uint32_t index = 0) {
  const RandomBits bits = philox(seed, {static_cast<uint32_t>(purpose), index, 0, 0});
  return uint64_t{bits.a} << 32 | bits.b;
}

/// Two independent standard normal numbers, by Box and Muller.
template <class Real> FORCELINK_SHARED void normal_pair(uint32_t a, uint32_t b, Real& first, Real& second) {
  const Real radius = root(-2 * log((static_cast<Real>(a) + Real(0.5)) * Real(0x1p-32)));
  const Real half_turns = static_cast<Real>(static_cast<int32_t>(b)) * Real(0x1p-31);
#ifdef __CUDA_ARCH__
  first = radius * cospi(half_turns);
  second = radius * sinpi(half_turns);
#else
  first = radius * cos(Real(M_PI) * half_turns);
  second = radius * sin(Real(M_PI) * half_turns);
#endif
}

/// Three standard normal numbers for each step and index.
template <class Real>
FORCELINK_SHARED Triple<Real> normal_noise(uint64_t key, uint64_t step, uint32_t index) {
  const RandomBits bits =
      philox(key, {static_cast<uint32_t>(step), static_cast<uint32_t>(step >> 32), index, 0});
  Triple<Real> result{};
  Real unused = 0;
  normal_pair(bits.a, bits.b, result.x, result.y);
  normal_pair(bits.c, bits.d, result.z, unused);
  return result;
}

/// Uniform, with mean 0 and variance 1, and the same whichever particle of the pair asks.
template <class Real> FORCELINK_SHARED Real pair_noise(uint64_t key, uint64_t step, uint32_t i, uint32_t j) {
  const RandomBits bits = philox(
      key, {static_cast<uint32_t>(step), static_cast<uint32_t>(step >> 32), i < j ? i : j, i < j ? j : i});
  constexpr double sqrt_3 = 1.7320508075688772;
  return static_cast<Real>(static_cast<int32_t>(bits.a | 1)) * static_cast<Real>(sqrt_3 * 0x1p-31);
}

}  // namespace forcelink
