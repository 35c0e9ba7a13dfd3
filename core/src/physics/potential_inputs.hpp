// Gives a potential the inputs that it declared. `in[slot]` is where the ABI's input of that number goes.
#pragma once

#include "physics/coordinates.hpp"
#include "physics/images.hpp"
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

/// Stands for the other particle, where that is a wall: it has a charge of 1.
inline constexpr uint32_t the_wall = ~0U;

/// The tag of the other particle, or the_wall.
template <class Real>
FORCELINK_SHARED uint32_t partner_of(const Particles<Real>& particles, uint32_t j, bool is_wall) {
  return is_wall ? the_wall : particles.labels.tags[j];
}

/// What one particle brings to the numbered inputs of a pair.
template <class Real> struct PairMember {
  Triple<Real> velocity;
  Real charge;
  uint32_t tag;
};

struct PlainLoad {
  template <class T> FORCELINK_SHARED T operator()(const T* address) const { return *address; }
};

/// It reads only what is needed.
template <bool maybe_wall = false, class Real, class Load = PlainLoad>
FORCELINK_SHARED PairMember<Real> pair_member(Needs needs, const Particles<Real>& particles, uint32_t i,
                                              Load load = {}) {
  PairMember<Real> member{{}, 1, the_wall};
  if (maybe_wall && i == the_wall) return member;
  if (needs & need_velocity) member.velocity = load(particles.frame.motions + i).velocity;
  if (needs & need_charge) member.charge = load(particles.labels.charges + i);
  if (needs & need_noise) member.tag = load(particles.labels.tags + i);
  return member;
}

template <class Inputs, class Real>
FORCELINK_SHARED void set_pair_inputs(Inputs&& in, Needs needs, const PairMember<Real>& own,
                                      const PairMember<Real>& other, const Triple<Real>& separation,
                                      uint64_t noise_key, const Instant& now,
                                      const Triple<int32_t>& shift = {}) {
  if (needs & need_time) in[FORCELINK_PAIR_TIME] = static_cast<Real>(now.time);
  if (needs & (need_separation | need_velocity)) set_vector(in, FORCELINK_PAIR_SEPARATION, separation);
  if (needs & need_velocity)
    set_vector(in, FORCELINK_PAIR_VELOCITY, (own.velocity - other.velocity) * Real(now.motion));
  if (needs & need_charge) {
    in[FORCELINK_PAIR_CHARGE_I] = own.charge;
    in[FORCELINK_PAIR_CHARGE_J] = other.charge;
  }
  if (needs & need_noise)
    in[FORCELINK_PAIR_NOISE] = pair_noise<Real>(noise_key + noise_of_image(shift, own.tag, other.tag),
                                                now.step, own.tag, other.tag) *
                               Real(now.motion);
}

/// The velocity along x that stored velocities are relative to.
FORCELINK_SHARED double flow_at(const Triple<double>& position, const Placement& place, const Instant& now) {
  return now.around.shear_rate * (position.y - place.center.y);
}

template <class Inputs, class Real>
FORCELINK_SHARED void set_field_inputs(Inputs&& in, Needs needs, const Particles<Real>& particles, uint32_t i,
                                       const Placement& place, const Instant& now) {
  const Triple<double> position = place(particles.frame.position(i));
  set_vector(in, FORCELINK_FIELD_POSITION, position);
  if (needs & need_velocity) {
    set_vector(in, FORCELINK_FIELD_VELOCITY, particles.frame.motions[i].velocity * Real(now.motion));
    in[FORCELINK_FIELD_VELOCITY] += flow_at(position, place, now);
  }
  if (needs & need_mass) in[FORCELINK_FIELD_MASS] = particles.frame.motions[i].mass;
  if (needs & need_charge) in[FORCELINK_FIELD_CHARGE] = particles.labels.charges[i];
  if (needs & need_time) in[FORCELINK_FIELD_TIME] = now.time;
}

}  // namespace forcelink
