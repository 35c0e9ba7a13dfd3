// The totals that a measurement adds up.
#pragma once

#include "physics/verlet.hpp"

namespace forcelink {

/// What a measurement can report of each particle.
struct Reading {
  Triple<double> position, velocity, force;
};

struct Tally {
  enum Slot { potential, kinetic, xx, yy, zz, xy, xz, yz, slots };
  double sums[slots];

  /// Each pair is met from both sides, and each side takes half.
  template <class Real>
  FORCELINK_SHARED void add_pair(const Triple<Real>& separation, Real force_over_r, Real energy) {
    const Triple<double> r = separation.template as<double>();
    const Triple<double> f = r * (0.5 * force_over_r);
    sums[potential] += 0.5 * energy;
    sums[xx] += r.x * f.x;
    sums[yy] += r.y * f.y;
    sums[zz] += r.z * f.z;
    sums[xy] += r.x * f.y;
    sums[xz] += r.x * f.z;
    sums[yz] += r.y * f.z;
  }

  FORCELINK_SHARED void shift_pair(double energy_at_cutoff) { sums[potential] -= 0.5 * energy_at_cutoff; }

  /// Completes the tally of particle i, once all its forces are in. Returns false if they are not finite.
  /// `readings` is in order of id, and may be null.
  template <class Real>
  FORCELINK_SHARED bool add_particle(const Particles<Real>& particles, uint32_t i, const Triple<Real>& force,
                                     const Metric<Real>& metric, const Instant& now, Reading* readings) {
    const Motion<Real> motion = particles.frame.motions[i];
    const bool finite =
        is_finite(force.x) && is_finite(force.y) && is_finite(force.z) && is_finite(sums[potential]);
    const Triple<double> velocity =
        (finite ? kicked(motion, force, now.lag) : motion.velocity).template as<double>();
    sums[kinetic] += 0.5 * motion.mass * dot(velocity, velocity);
    if (readings != nullptr) {
      readings[particles.labels.ranks[i]] = {metric.place(particles.frame.position(i)), velocity,
                                             force.template as<double>()};
    }
    return finite;
  }

  FORCELINK_SHARED Tally& operator+=(const Tally& other) {
    for (int slot = 0; slot < slots; ++slot) sums[slot] += other.sums[slot];
    return *this;
  }
};

}  // namespace forcelink
