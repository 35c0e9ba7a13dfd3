// Gives a potential the inputs that it declared. `in[slot]` is where the ABI's input of that number goes.
#pragma once

#include "physics/coordinates.hpp"
#include "physics/instant.hpp"
#include "physics/philox.hpp"

namespace forcelink {

/// A set of the optional inputs of the ABI.
using Needs = uint32_t;
enum Need : Needs {
  need_charge = 1,
  need_velocity = 2,
  need_noise = 4,
  need_mass = 8,
  need_time = 16,
  need_separation = 32
};

FORCELINK_SHARED constexpr Needs need_for_pair_input(int slot) {
  switch (slot) {
    case FORCELINK_PAIR_R_SQUARED:
      return 0;
    case FORCELINK_PAIR_CHARGE_I:
    case FORCELINK_PAIR_CHARGE_J:
      return need_charge;
    case FORCELINK_PAIR_NOISE:
      return need_noise;
    case FORCELINK_PAIR_TIME:
      return need_time;
    default:
      return need_velocity;
  }
}

template <class Inputs, class Real>
FORCELINK_SHARED void set_vector(Inputs&& in, int slot, const Triple<Real>& v) {
  in[slot] = v.x;
  in[slot + 1] = v.y;
  in[slot + 2] = v.z;
}

/// Stands for the other particle, where that is a wall: it is at rest, and has a charge of 1.
inline constexpr uint32_t the_wall = ~0U;

/// The tag of the other particle, or the_wall.
template <class Real>
FORCELINK_SHARED uint32_t partner_of(const Particles<Real>& particles, uint32_t j, bool is_wall) {
  return is_wall ? the_wall : particles.labels.tags[j];
}

template <bool maybe_wall = false, class Inputs, class Real>
FORCELINK_SHARED void set_pair_inputs(Inputs&& in, Needs needs, const Particles<Real>& particles, uint32_t i,
                                      uint32_t j, const Triple<Real>& separation, uint64_t noise_key,
                                      const Instant& now) {
  const bool is_wall = maybe_wall && j == the_wall;
  if (needs & need_time) in[FORCELINK_PAIR_TIME] = static_cast<Real>(now.time);
  if (needs & (need_separation | need_velocity)) set_vector(in, FORCELINK_PAIR_SEPARATION, separation);
  if (needs & need_velocity) {
    const Motion<Real> other = is_wall ? Motion<Real>{} : particles.frame.motions[j];
    set_vector(in, FORCELINK_PAIR_VELOCITY,
               (particles.frame.motions[i].velocity - other.velocity) * Real(now.motion));
  }
  if (needs & need_charge) {
    in[FORCELINK_PAIR_CHARGE_I] = particles.labels.charges[i];
    in[FORCELINK_PAIR_CHARGE_J] = is_wall ? 1 : particles.labels.charges[j];
  }
  if (needs & need_noise) {
    in[FORCELINK_PAIR_NOISE] =
        pair_noise<Real>(noise_key, now.step, particles.labels.tags[i], partner_of(particles, j, is_wall)) *
        Real(now.motion);
  }
}

template <class Inputs, class Real>
FORCELINK_SHARED void set_field_inputs(Inputs&& in, Needs needs, const Particles<Real>& particles, uint32_t i,
                                       const Placement& place, const Instant& now) {
  set_vector(in, FORCELINK_FIELD_POSITION, place(particles.frame.position(i)));
  if (needs & need_velocity)
    set_vector(in, FORCELINK_FIELD_VELOCITY, particles.frame.motions[i].velocity * Real(now.motion));
  if (needs & need_mass) in[FORCELINK_FIELD_MASS] = particles.frame.motions[i].mass;
  if (needs & need_charge) in[FORCELINK_FIELD_CHARGE] = particles.labels.charges[i];
  if (needs & need_time) in[FORCELINK_FIELD_TIME] = now.time;
}

}  // namespace forcelink
