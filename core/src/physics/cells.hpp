// Finds the neighbours of particles for observables, which have cutoffs of their own and may not touch the
// lists that a run moves by.
//
// Cells are at least a cutoff wide. Where there would be more cells than particles, and along an open axis,
// the grid repeats, and the test of distance throws out the false candidates.
#pragma once

#include "physics/bin_totals.hpp"
#include "physics/region.hpp"

namespace forcelink::observing {

struct Cells {
  static constexpr uint32_t around = 27;

  struct alignas(16) Member {
    Triple<double> fraction;
    uint32_t ordinal;
  };

  Lengths box;
  VectorColumn fractions;
  Triple<double> per_edge;  ///< how many cells an edge is long
  Triple<uint32_t> counts;
  double cutoff_squared;
  uint32_t* starts;  ///< by cell, and one more
  Member* members;   ///< by cell, and then by id

  /// The cell at each of the 27 places around a particle, of which 13 is its own. Where the grid is so small
  /// that some would come up twice, the repeats are `absent`.
  [[nodiscard]] FORCELINK_SHARED uint32_t cell_around(const Triple<double>& at, uint32_t place = 13) const {
    const auto along = [](double fraction, double per, uint32_t count, uint32_t step) {
      if ((count < 2 && step != 1) || (count < 3 && step == 0)) return absent;
      const auto own = uint32_t(int64_t(floor(fraction * per)) % count + count);
      return (own + step - 1) % count;
    };
    const uint32_t x = along(at.x, per_edge.x, counts.x, place % 3),
                   y = along(at.y, per_edge.y, counts.y, place / 3 % 3),
                   z = along(at.z, per_edge.z, counts.z, place / 9);
    return x == absent || y == absent || z == absent ? absent : (z * counts.y + y) * counts.x + x;
  }

  /// Calls visit(encounter) for the neighbours of particle i at one of those places.
  template <class Visit> FORCELINK_SHARED void for_each_at(uint32_t i, uint32_t place, Visit&& visit) const {
    const Triple<double> at = fractions[i];
    const uint32_t cell = cell_around(at, place);
    if (cell == absent) return;
    for (uint32_t k = starts[cell]; k < starts[cell + 1]; ++k) {
      const Member other = members[k];
      const Triple<double> separation = box.nearest(at - other.fraction);
      if (dot(separation, separation) < cutoff_squared && other.ordinal != i)
        visit(Encounter{i, other.ordinal, separation});
    }
  }

  template <class Visit> FORCELINK_SHARED void for_each_neighbor(uint32_t i, Visit&& visit) const {
    for (uint32_t place = 0; place < around; ++place) for_each_at(i, place, visit);
  }
};

/// The passes of a counting sort, of the particles for which `is_member` is not 0. `sizes` starts at 0, and
/// the starts are found from it after the count.
struct SortIntoCells {
  enum class Pass : uint32_t { count, fill, order };

  Pass pass;
  Cells cells;
  Column is_member;
  uint32_t *sizes, *ordinals;

  FORCELINK_ATOMIC void operator()(uint32_t i) const {
    if (is_member[i] == 0) return;
    const uint32_t cell = cells.cell_around(cells.fractions[i]);
    if (pass == Pass::count) add_atomically<uint32_t>(sizes[cell], 1);
    if (pass == Pass::fill) ordinals[cells.starts[cell] + add_atomically(sizes[cell], ~0U) - 1] = i;
    if (pass != Pass::order) return;
    uint32_t place = cells.starts[cell];
    for (uint32_t k = cells.starts[cell]; k < cells.starts[cell + 1]; ++k) place += ordinals[k] < i ? 1 : 0;
    cells.members[place] = {cells.fractions[i], i};
  }
};

struct SumOverNeighbors {
  BoundFormula formula;
  Cells cells;
  double* results;

  FORCELINK_SHARED void operator()(uint32_t i) const {
    double sum = 0;
    cells.for_each_neighbor(i, [&](const Encounter& pair) { sum += formula(pair); });
    results[i] = sum;
  }
};

/// A histogram of distances. Its work is each place around each centre.
struct CountPairs {
  Cells cells;
  const uint32_t* centers;
  double bin_width;
  uint32_t bins, copies;
  uint64_t* counts;

  FORCELINK_ATOMIC void operator()(uint32_t k) const {
    uint64_t* const own = counts + uint64_t{copy_for(k, copies, bins)} * bins;
    cells.for_each_at(centers[k / Cells::around], k % Cells::around, [&](const Encounter& pair) {
      const auto bin = uint32_t(norm(pair.separation) / bin_width);
      if (bin < bins) add_atomically<uint64_t>(own[bin], 1);
    });
  }
};

/// One stage of a plugin, for each particle: its sum over the `cells`, or its update.
struct PluginWork {
  static constexpr uint32_t max_outputs = 24;

  bool is_sum;
  uint32_t input_count, output_count;  ///< with the numbered inputs, but without the numbered outputs
  Input inputs[max_inputs];
  double* outputs[max_outputs];
  Cells cells;
};

}  // namespace forcelink::observing
