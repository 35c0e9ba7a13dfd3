// Velocity Verlet, for one particle.
//
// A step starts from x(t) and v(t - dt/2). With the force at x(t) it closes the last step's kick, opens its
// own and drifts. So one pass over the particles makes a whole step, and no force is ever stored.
#pragma once

#include "physics/coordinates.hpp"

namespace forcelink {

/// Where a run stands.
struct Instant {
  uint64_t step;
  double time;
  double dt;
  double lag;  ///< how far the stored velocities are behind: dt/2, or 0 before the first step
};

template <class Real>
FORCELINK_SHARED Triple<Real> kicked(const Motion<Real>& motion, const Triple<Real>& force, double duration) {
  return motion.velocity + force * (static_cast<Real>(duration) / motion.mass);
}

enum class Move { fine, past_leeway, out_of_range };

/// Takes particle i from one frame to the next. A force that is not finite gives `out_of_range`.
template <class Real>
FORCELINK_SHARED Move verlet_step(const Frame<Real>& from, const Frame<Real>& to, uint32_t i,
                                  const Site<Real>& site, const Triple<Real>& force, const Anchor& anchor,
                                  const Metric<Real>& metric, const Instant& now) {
  Motion<Real> motion = from.motions[i];
  motion.velocity = kicked(motion, force, now.lag + now.dt / 2);
  to.motions[i] = motion;

  const Triple<Real> drift = motion.velocity * static_cast<Real>(now.dt);
  const Triple<Real> share = drift * metric.inverse_longest_move;
  if (!(dot(share, share) < 1)) return Move::out_of_range;

  const Fraction position =
      from.position(i, site) +
      metric.space_to_fraction.times(drift).template as<int64_t>().template as<uint64_t>();
  to.set_position(i, position, uint32_t(site.particle_class));

  const Triple<float> moved = metric.anchor_to_leeway.times(difference(anchor_of(position, 0), anchor));
  return dot(moved, moved) < 1 ? Move::fine : Move::past_leeway;
}

}  // namespace forcelink
