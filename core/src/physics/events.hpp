// Whether an event happens. Its test is evaluated as a force is, in the pass that moves the particles.
#pragma once

#include "physics/coordinates.hpp"
#include "physics/instant.hpp"
#include "physics/philox.hpp"

namespace forcelink {

/// An event that is to happen, unless it conflicts with another.
struct Firing {
  /// The priority of a test that has given NaN.
  static constexpr uint32_t failed = 0;

  uint32_t event;
  uint32_t priority;       ///< drawn at random; the lowest comes first
  uint32_t first, second;  ///< ordinals; the same, for an event of one particle
};

struct EventTest {
  uint32_t number, every;
  bool is_rate;  ///< per time; or else a condition, which holds unless it is 0

  [[nodiscard]] FORCELINK_SHARED bool is_due(const Instant& now) const {
    return now.around.firings != nullptr && now.step % every == 0;
  }

  /// Each pair is tested once, by the member with the lower tag.
  template <class Real>
  static FORCELINK_SHARED bool is_for(const Particles<Real>& particles, uint32_t i, uint32_t j) {
    return particles.labels.tags[i] < particles.labels.tags[j];
  }

  /// If `value` has it happen, calls count() for a place in the list of firings, and fills that in if there
  /// is room.
  template <class Real, class Count>
  FORCELINK_SHARED void decide(double value, const Particles<Real>& particles, uint32_t i, uint32_t j,
                               uint64_t noise_key, const Instant& now, Count count) const {
    if (is_rate ? value <= 0 : value == 0) return;
    const RandomBits bits = philox(~noise_key, {uint32_t(now.step), uint32_t(now.step >> 32),
                                                particles.labels.tags[i], particles.labels.tags[j]});
    const double uniform = double(uint64_t{bits.a} << 21 | bits.b >> 11) * 0x1p-53;
    const double expected = value * now.dt * every;
    if (is_rate && (uniform >= expected || uniform >= -expm1(-expected))) return;  // the first is cheaper
    if (const uint32_t place = count(); place < now.around.firing_room)
      now.around.firings[place] = {number, value > 0 || value < 0 ? bits.c | 1 : Firing::failed,
                                   particles.labels.ordinals[i], particles.labels.ordinals[j]};
  }
};

}  // namespace forcelink
