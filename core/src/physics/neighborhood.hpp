// Forces from energies of whole neighbourhoods.
//
// One pass stores the derivatives of each particle's energy by the offsets of its neighbours. The next adds
// up a particle's own, and takes off those that its neighbours have for it. So nothing is scattered.
#pragma once

#include "physics/contribution.hpp"
#include "physics/region.hpp"
#include "physics/wiring.hpp"

namespace forcelink {

/// Of the rows that a potential is given, for this many listed inputs.
FORCELINK_SHARED constexpr uint32_t neighbor_row_width(uint32_t listed) {
  return FORCELINK_NEIGHBOR_INPUTS + listed;
}

/// The numbers that the rows and the derivatives of one neighbourhood take.
FORCELINK_SHARED constexpr uint32_t neighborhood_scratch(uint32_t room, uint32_t listed) {
  return (room + 1) * neighbor_row_width(listed) + 3 * room;
}

/// `separation` is from j to i.
template <class Real, class Wiring>
FORCELINK_SHARED void fill_neighbor_row(Real* row, const Wiring& wiring, const Particles<Real>& particles,
                                        uint32_t i, uint32_t j, const Triple<Real>& separation,
                                        const Instant& now) {
  row[FORCELINK_NEIGHBOR_OFFSET] = -separation.x, row[FORCELINK_NEIGHBOR_OFFSET + 1] = -separation.y;
  row[FORCELINK_NEIGHBOR_OFFSET + 2] = -separation.z;
  row[FORCELINK_NEIGHBOR_DISTANCE] = norm(separation);
  wiring.for_each_input([&](int slot, const Wire& wire) {
    row[FORCELINK_NEIGHBOR_INPUTS + slot] = read(wire, particles, wire.role == FORCELINK_OF_I ? i : j, now);
  });
}

/// What the first pass has found for one term, in columns. Ghosts get it from the ranks that move them.
template <class Real> struct NeighborhoodTable {
  union Cell {
    uint32_t number;
    Real value;
  };

  Cell* cells;
  uint32_t length;
  uint32_t room;  ///< for the neighbours of one particle

  static FORCELINK_SHARED constexpr uint32_t columns(uint32_t room) {
    return first_entry + entry_size * room;
  }

  /// The tables of a plan's terms follow each other.
  [[nodiscard]] FORCELINK_SHARED NeighborhoodTable of_term(uint32_t number) const {
    return {cells + uint64_t{number} * columns(room) * length, length, room};
  }

  /// All the images of one particle must follow each other.
  FORCELINK_SHARED void set_neighbor(const Particles<Real>& particles, uint32_t i, uint32_t k,
                                     uint32_t j) const {
    at(entry(k), i).number = j;
    if (particles.is_distributed) at(entry(k) + 1, i).number = particles.labels.tags[j];
  }

  /// Returns whether all is finite.
  FORCELINK_SHARED bool store(uint32_t i, uint32_t count, Real energy, const Real* rows, uint32_t width,
                              const Real* gradients) const {
    ForceTorque<Real> own{};
    for (uint32_t k = 0; k < count; ++k) {
      const Real* const offset = rows + (k + 1) * width + FORCELINK_NEIGHBOR_OFFSET;
      const Contribution<Real> part{{gradients[3 * k], gradients[3 * k + 1], gradients[3 * k + 2]},
                                    {-offset[0], -offset[1], -offset[2]}};
      set(entry(k) + 2, i, part.force);
      own.force += part.force, own.virial += part.virial_diagonal(),
          own.shear_virial += part.virial_off_diagonal();
    }
    at(count_column, i).number = count;
    at(energy_column, i).value = energy;
    set(force_column, i, own.force), set(virial_column, i, own.virial),
        set(virial_column + 3, i, own.shear_virial);
    return is_finite(energy) && is_finite(own.force);
  }

  // For the second pass:
  [[nodiscard]] FORCELINK_SHARED Triple<Real> force(const Particles<Real>& particles, uint32_t i) const {
    const uint32_t of_key = particles.is_distributed ? 1 : 0,
                   key = particles.is_distributed ? particles.labels.tags[i] : i;
    Triple<Real> force = vector(force_column, i);
    for (uint32_t k = 0, count = at(count_column, i).number, earlier = absent; k < count; ++k) {
      const uint32_t j = at(entry(k), i).number;
      if (j == earlier) continue;
      earlier = j;
      for (uint32_t m = 0, its_count = at(count_column, j).number; m < its_count; ++m) {
        if (at(entry(m) + of_key, j).number == key) force = force - vector(entry(m) + 2, j);
      }
    }
    return force;
  }

  [[nodiscard]] FORCELINK_SHARED double energy(uint32_t i) const { return at(energy_column, i).value; }
  [[nodiscard]] FORCELINK_SHARED Triple<Real> virial(uint32_t i) const { return vector(virial_column, i); }
  [[nodiscard]] FORCELINK_SHARED Triple<Real> shear_virial(uint32_t i) const {
    return vector(virial_column + 3, i);
  }

 private:
  /// An entry is a neighbour's index, its tag, and the three derivatives.
  static constexpr uint32_t count_column = 0, energy_column = 1, force_column = 2, virial_column = 5,
                            first_entry = 11, entry_size = 5;

  static FORCELINK_SHARED uint32_t entry(uint32_t k) { return first_entry + entry_size * k; }
  [[nodiscard]] FORCELINK_SHARED Cell& at(uint32_t column, uint32_t i) const {
    return cells[uint64_t{column} * length + i];
  }
  [[nodiscard]] FORCELINK_SHARED Triple<Real> vector(uint32_t first, uint32_t i) const {
    return {at(first, i).value, at(first + 1, i).value, at(first + 2, i).value};
  }
  FORCELINK_SHARED void set(uint32_t first, uint32_t i, const Triple<Real>& v) const {
    at(first, i).value = v.x, at(first + 1, i).value = v.y, at(first + 2, i).value = v.z;
  }
};

}  // namespace forcelink
