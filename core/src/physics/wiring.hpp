// Connects the slots that a force's routine lists to the particles.
//
// A wiring is anything with for_each_input(visit) and for_each_output(visit), which call visit(slot, wire)
// with slots that count from the first listed one. On a GPU it is known at compile time.
#pragma once

#include "physics/potential_inputs.hpp"
#include "physics/rounding.hpp"

namespace forcelink {

inline constexpr int max_listed_inputs = 48, max_listed_outputs = 24;

/// How far a pair force acts: to one cutoff for each cell, to a multiple of a pair's mean attribute, or to
/// all.
enum class Reach { fixed, scaled, unlimited };

/// `zero` is for the type where there is only one, so that a compiler can work out what follows from it.
enum class Store : unsigned char { label, moving, spin, mass, charge, velocity, zero };

struct Wire {
  forcelink_role role;
  Store store;
  uint32_t index;  ///< a column, an axis, or a place in a history
  float at_wall;   ///< what a wall has

  bool operator==(const Wire&) const = default;
};

template <class T> FORCELINK_SHARED T component(const Triple<T>& v, uint32_t axis) {
  return axis == 0 ? v.x : axis == 1 ? v.y : v.z;
}

template <class Real>
FORCELINK_SHARED Real read(const Wire& wire, const Particles<Real>& particles, uint32_t i,
                           const Instant& now) {
  switch (wire.store) {
    case Store::label:
      return particles.labels.columns(wire.index, i);
    case Store::moving:
      return particles.frame.columns(wire.index, i);
    case Store::spin:
      return particles.frame.columns(wire.index, i) * Real(now.motion);
    case Store::mass:
      return particles.frame.motions[i].mass;
    case Store::charge:
      return particles.labels.charges[i];
    case Store::zero:
      return 0;
    default:
      return component(particles.frame.motions[i].velocity, wire.index) * Real(now.motion);
  }
}

/// Whom a potential is called for.
template <class Real> struct Party {
  uint32_t i, j;
  bool at_wall;
  uint64_t noise_key;
  const ContactCell<Real>* history;  ///< null if there is none yet
};

template <class Real>
FORCELINK_SHARED Real listed_input(const Wire& wire, const Party<Real>& party,
                                   const Particles<Real>& particles, const Instant& now) {
  switch (wire.role) {
    case FORCELINK_OF_I:
      return read(wire, particles, party.i, now);
    case FORCELINK_OF_J:
      return party.at_wall ? Real(wire.at_wall) : read(wire, particles, party.j, now);
    case FORCELINK_HISTORY:
      return party.history != nullptr ? party.history[wire.index].value : 0;
    default:
      return component(normal_noise<Real>(party.noise_key + 1 + wire.index / 3, now.step,
                                          particles.labels.tags[party.i]),
                       wire.index % 3) *
             Real(now.motion);
  }
}

/// What is added to the stored velocities of a pair, and to the other's spin, before a potential sees them.
template <class Real> struct Carried {
  Triple<Real> own, other, other_spin;

  /// Stored velocities are relative to the flow where each particle is. A pair sees them relative to the flow
  /// at its midpoint, which is the same for all its images.
  static FORCELINK_SHARED Carried by_flow(const Triple<Real>& separation, const Instant& now) {
    const Real half = Real(now.around.shear_rate / 2) * separation.y;
    return {{half, 0, 0}, {-half, 0, 0}, {}};
  }

  template <class Inputs> FORCELINK_SHARED void add_to_numbered(Inputs&& in, Needs needs) const {
    if ((needs & need_velocity) == 0) return;
    for (uint32_t axis = 0; axis < 3; ++axis)
      in[FORCELINK_PAIR_VELOCITY + axis] += component(own - other, axis);
  }

  [[nodiscard]] FORCELINK_SHARED Real for_listed(const Wire& wire, const ColumnLayout& layout) const {
    if (wire.role == FORCELINK_OF_I) return wire.store == Store::velocity ? component(own, wire.index) : 0;
    if (wire.role != FORCELINK_OF_J) return 0;
    return wire.store == Store::velocity ? component(other, wire.index)
           : wire.store == Store::spin   ? component(other_spin, wire.index - layout.spin())
                                         : 0;
  }
};

/// Number `index` of the role FORCELINK_EDGES.
FORCELINK_SHARED double edges_input(const Placement& place, uint32_t index) {
  index %= 12;  // the energy and the force may each list them
  if (index >= 9) return component(place.open, index - 9) == 0 ? 1 : 0;
  const uint32_t edge = index / 3;
  return component(place.edges.times({edge == 0 ? 1.0 : 0, edge == 1 ? 1.0 : 0, edge == 2 ? 1.0 : 0}),
                   index % 3);
}

/// A field can also list the box, in double precision.
template <class Real>
FORCELINK_SHARED double listed_field_input(const Wire& wire, const Party<Real>& party,
                                           const Particles<Real>& particles, const Placement& place,
                                           const Instant& now) {
  if (wire.role == FORCELINK_EDGES) return edges_input(place, wire.index);
  if (wire.role == FORCELINK_OF_I && wire.store == Store::velocity && wire.index == 0)
    return read(wire, particles, party.i, now) +
           flow_at(place(particles.frame.position(party.i)), place, now);
  if (wire.role != FORCELINK_IMAGE_SHIFT) return listed_input(wire, party, particles, now);
  const Triple<double> is_periodic{edges_input(place, 9), edges_input(place, 10), edges_input(place, 11)};
  return component(place.edges.times(particles.image(party.i).template as<double>() * is_periodic),
                   wire.index % 3);
}

/// A pair's squared cutoff under Reach::scaled. `factor` is the term's entry for the cell.
template <class Real> FORCELINK_SHARED Real scaled_cutoff_squared(Real factor, Real own, Real other) {
  return factor * ((own + other) * (own + other));
}

template <class Real>
FORCELINK_SHARED Real scaled_cutoff_squared(Real factor, const Wire& scale, const Particles<Real>& particles,
                                            uint32_t i, uint32_t j, bool at_wall, const Instant& now) {
  return scaled_cutoff_squared<Real>(factor, read(scale, particles, i, now),
                                     at_wall ? 0 : read(scale, particles, j, now));
}

/// Whether an attribute that scales a cutoff is still one that the lists were made for.
template <class Real> FORCELINK_SHARED bool is_within_bound(Real value, Real largest) {
  return value >= 0 && value <= largest;
}

/// The force or the torque among the outputs, which out(slot) gives; 0 if they have none.
template <class Real, class Wiring, class Outputs>
FORCELINK_SHARED Triple<Real> listed_vector(const Wiring& wiring, forcelink_role role, const Outputs& out) {
  Triple<Real> v{};
  wiring.for_each_output([&](int slot, const Wire& wire) {
    if (wire.role == role) (wire.index == 0 ? v.x : wire.index == 1 ? v.y : v.z) = Real(out(slot));
  });
  return v;
}

template <class Real, class Wiring, class Outputs>
FORCELINK_SHARED void store_history(ContactCell<Real>* history, uint32_t size, const Wiring& wiring,
                                    const Outputs& out) {
  if (history == nullptr) return;
  for (uint32_t k = 0; k < size; ++k) history[k].value = 0;  // another force may keep more
  wiring.for_each_output([&](int slot, const Wire& wire) {
    if (wire.role == FORCELINK_HISTORY) history[wire.index].value = out(slot);
  });
}

/// Comes before store_attributes(), for the sum and for the update.
template <class Real, class Wiring>
FORCELINK_SHARED void reset_rates(const Wiring& wiring, const Particles<Real>& particles, uint32_t i) {
  wiring.for_each_output([&](int /*slot*/, const Wire& wire) {
    if (wire.role == FORCELINK_RATE)
      particles.labels.columns(wire.index, i) = particles.frame.columns(wire.index, i);
  });
}

/// A rate takes its attribute from the last step to this one. It was found from the velocities in between, so
/// the forces that follow are staggered with it as they are with the positions. Returns whether all is
/// finite.
template <class Real, class Wiring, class Outputs>
FORCELINK_SHARED bool store_attributes(const Wiring& wiring, const Outputs& out,
                                       const Particles<Real>& particles, uint32_t i, const Instant& now) {
  bool finite = true;
  wiring.for_each_output([&](int slot, const Wire& wire) {
    Real& value = particles.labels.columns(wire.index, i);
    value = wire.role == FORCELINK_RATE ? round_to<Real>(value + now.elapsed * out(slot), now.dither)
                                        : Real(out(slot));
    finite = finite && is_finite(value);
  });
  return finite;
}

}  // namespace forcelink
