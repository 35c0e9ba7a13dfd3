// The totals that a measurement adds up.
#pragma once

#include "physics/contribution.hpp"
#include "physics/sums.hpp"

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

/// One particle's part of the potential energy and of the virial.
struct Share {
  double energy;
  SymmetricTensor virial;

  FORCELINK_SHARED Share operator+(const Share& other) const {
    return {energy + other.energy, virial + other.virial};
  }
};

/// Where a measurement leaves what it finds of each particle, by slot. Either array may be null.
struct Readout {
  Reading* readings;
  Share* shares;
  Share common;  ///< to all particles: that of the external forces
};

/// The named sums of a measurement.
struct Tally {
  /// One measurement tells the energies of this many interactions apart.
  static constexpr int part_count = 8;
  static constexpr int32_t no_part = -1;

  double potential_energy, twice_rotational_energy;
  SymmetricTensor motion;  ///< the sum of m v v
  SymmetricTensor virial;
  Triple<double> momentum;
  double out_of_range;       ///< how many attributes are outside an ExpectedRange
  double parts[part_count];  ///< they come last

  /// An energy counts in the total, and as this `part` if there is one of that number.
  FORCELINK_SHARED void add_energy(double energy, int32_t part) {
    potential_energy += energy;
    if (part >= 0 && part < part_count) parts[part] += energy;
  }

  template <class Real> FORCELINK_SHARED void add(const Contribution<Real>& contribution, int32_t part) {
    virial.add_product(contribution.lever.template as<double>(), contribution.force.template as<double>());
    add_energy(contribution.energy, part);
  }

  template <class Real>
  FORCELINK_SHARED void check_range(const ExpectedRange& range, int32_t cell, const Columns<Real>& labels,
                                    uint32_t i) {
    if (range.cell != cell) return;
    const double value = labels(range.column, i);
    out_of_range += value < range.low || value > range.high ? 1 : 0;
  }
};

static_assert(count_of_sums<Tally> <= Totals::capacity);

}  // namespace forcelink
