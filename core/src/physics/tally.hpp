// The totals that a measurement adds up.
#pragma once

#include "physics/integrator.hpp"

namespace forcelink {

/// What a measurement can report of each particle.
struct Reading {
  Triple<double> position, velocity, force;
  Triple<int32_t> image;
  uint32_t ordinal;
};

/// What a potential expects of an attribute that it writes, for the particles whose own cell is `cell`.
struct ExpectedRange {
  int32_t cell;
  uint32_t column;
  double low, high;
};

struct Tally {
  /// One measurement tells the energies of this many interactions apart.
  static constexpr int part_count = 8;
  static constexpr int32_t no_part = -1;
  /// `rotation` is twice its energy. `motion`, the sum of m v v, and `virial` are tensors: xx, yy, zz, xy,
  /// xz, yz.
  enum Slot {
    potential,
    rotation,
    motion,
    virial = motion + 6,
    momentum = virial + 6,
    out_of_range = momentum + 3,  ///< how many attributes are outside an ExpectedRange
    parts,
    slots = parts + part_count
  };

  double sums[slots];

  /// An energy counts in the total, and as this `part` if there is one of that number.
  FORCELINK_SHARED void add_energy(double energy, int32_t part) {
    sums[potential] += energy;
    if (part < 0 || part >= part_count) return;
    for (int k = 0; k < part_count; ++k)
      sums[parts + k] += k == part ? energy : 0;  // no index, so no memory on a GPU
  }

  template <class Real>
  FORCELINK_SHARED void add_virial(const Triple<Real>& lever, const Triple<Real>& force) {
    const Triple<double> r = lever.template as<double>();
    const Triple<double> f = force.template as<double>();
    add_tensor(virial, r * f,
               Triple<double>{r.x * f.y + r.y * f.x, r.x * f.z + r.z * f.x, r.y * f.z + r.z * f.y} * 0.5);
  }

  template <class Real>
  FORCELINK_SHARED void check_range(const ExpectedRange& range, int32_t cell, const Columns<Real>& labels,
                                    uint32_t i) {
    if (range.cell != cell) return;
    const double value = labels(range.column, i);
    sums[out_of_range] += value < range.low || value > range.high ? 1 : 0;
  }

  /// Completes the tally of particle i, once all its forces are in. Returns false if they are not finite.
  /// `readings` is by slot, and may be null.
  template <class Real>
  FORCELINK_SHARED bool add_particle(const Integration<Real>& integration, uint32_t i,
                                     const ForceTorque<Real>& load, Reading* readings) {
    const Triple<Real>& force = load.force;
    const Particles<Real>& particles = integration.particles;
    const bool finite = is_finite(force) && is_finite(load.torque) && is_finite(sums[potential]);
    const Triple<double> velocity =
        integration.velocity(i, finite ? force : Triple<Real>{}).template as<double>();
    add_square(motion, velocity, particles.frame.motions[i].mass * integration.parameters.inertia);
    const Triple<double> own_momentum = velocity * double{particles.frame.motions[i].mass};
    sums[momentum] += own_momentum.x;
    sums[momentum + 1] += own_momentum.y;
    sums[momentum + 2] += own_momentum.z;
    if (const ColumnLayout& layout = integration.variant.columns; layout.rotates()) {
      const Rotor body = integration.rotor(i, finite ? load.torque : Triple<Real>{});
      sums[rotation] += body.twice_energy() * integration.parameters.inertia;
      const Triple<double> torque = load.torque.template as<double>();
      particles.labels.columns.set_vector(layout.spin_now(), i, body.in_box_axes(body.spin));
      particles.labels.columns.set_vector(layout.torque_now(), i,
                                          integration.variant.flat ? Triple<double>{0, 0, torque.z} : torque);
    }
    if (readings != nullptr) {
      Triple<double> position = integration.metric.place(particles.frame.position(i));
      if (integration.variant.flat) position.z = 0;
      readings[particles.slot(i)] = {position, velocity, integration.in_plane(force).template as<double>(),
                                     particles.image(i), particles.labels.ordinals[i]};
    }
    return finite;
  }

  FORCELINK_SHARED Tally& operator+=(const Tally& other) {
    for (int slot = 0; slot < slots; ++slot) sums[slot] += other.sums[slot];
    return *this;
  }

 private:
  FORCELINK_SHARED void add_square(Slot tensor, const Triple<double>& v, double weight) {
    const Triple<double> w = v * weight;
    add_tensor(tensor, v * w, {v.x * w.y, v.x * w.z, v.y * w.z});
  }

  FORCELINK_SHARED void add_tensor(Slot tensor, const Triple<double>& diagonal, const Triple<double>& rest) {
    const double elements[] = {diagonal.x, diagonal.y, diagonal.z, rest.x, rest.y, rest.z};
    for (int k = 0; k < 6; ++k) sums[tensor + k] += elements[k];
  }
};

}  // namespace forcelink
