// Rounding to single precision that lets small changes add up.
//
// Rounding to the nearest float drops any change below half the last place, at every step. So the engine
// rounds to the other neighbour in a share of the steps that equals the share of the gap that was dropped.
// Instant::dither picks those steps. It is an evenly spread sequence and not a random one, so the error of a
// long sum stays at a few units in the last place. Nothing is stored, so restarts stay exact.
#pragma once

#include "physics/portable.hpp"

#ifndef __CUDACC_RTC__
#include <bit>
#endif

namespace forcelink {

/// The float `steps` after `x`, away from 0 if `direction` has the sign of `x`. `steps` is 0 or 1.
FORCELINK_SHARED float next_float(float x, float direction, int32_t steps = 1) {
#ifdef __CUDA_ARCH__
  const int32_t bits = __float_as_int(x);
  return __uint_as_float(uint32_t(bits) + uint32_t(((bits ^ __float_as_int(direction)) >> 31 | 1) * steps));
#else
  const auto bits = std::bit_cast<int32_t>(x);
  return std::bit_cast<float>(uint32_t(bits) +
                              uint32_t(((bits ^ std::bit_cast<int32_t>(direction)) >> 31 | 1) * steps));
#endif
}

/// Rounds `nearest + remainder`. `dither` is between 0 and 1.
FORCELINK_SHARED float round_dithered(float nearest, float remainder, float dither) {
  const float other = next_float(nearest, remainder);
  const bool goes_on = fabsf(remainder) > dither * fabsf(other - nearest);
#ifdef __CUDA_ARCH__
  return goes_on ? other : nearest;
#else
  return next_float(nearest, remainder, goes_on ? 1 : 0);  // a branch here could not be predicted
#endif
}

template <class Real> FORCELINK_SHARED Real round_to(double exact, [[maybe_unused]] float dither) {
  const auto nearest = Real(exact);
  if constexpr (sizeof(Real) == 4) return round_dithered(nearest, float(exact - nearest), dither);
  return nearest;
}

template <class Real>
FORCELINK_SHARED Real add_dithered(Real value, Real change, [[maybe_unused]] float dither) {
  const Real sum = value + change;
  if constexpr (sizeof(Real) == 4) return round_dithered(sum, (value - sum) + change, dither);
  return sum;
}

template <class Real>
FORCELINK_SHARED Triple<Real> add_dithered(const Triple<Real>& value, const Triple<Real>& change,
                                           float dither) {
  return {add_dithered(value.x, change.x, dither), add_dithered(value.y, change.y, dither),
          add_dithered(value.z, change.z, dither)};
}

}  // namespace forcelink
