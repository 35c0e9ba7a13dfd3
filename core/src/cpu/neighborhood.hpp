#pragma once

#include <vector>

#include "cpu/pair_walk.hpp"

namespace forcelink::cpu {

/// One thread's working memory for the neighbourhood of one particle at a time.
template <class Real> struct alignas(64) Neighborhood {
  /// `list` is as for for_each_pair_of().
  void evaluate(const PassArguments<Real>& pass, const HostTermIn<Real>& ready, std::uint32_t i,
                std::optional<std::span<const std::uint32_t>> list) {
    const Term& term = ready.term;
    const Wiring& wiring = term.wirings[FORCELINK_STAGE_NEIGHBORHOOD];
    const PackedPosition<Real>* const packed = pass.particles.frame.packed_positions;
    width = neighbor_row_width(std::uint32_t(wiring.inputs.size()));
    neighbors.clear();
    energy = 0;
    if (term.own_cells[packed[i].particle_class] == Term::none) return;

    const auto add_row = [&](std::uint32_t j, const Triple<Real>& separation) {
      if (const std::size_t end = (neighbors.size() + 1) * width; rows.size() < end) rows.resize(2 * end);
      fill_neighbor_row(&rows[neighbors.size() * width], wiring, pass.particles, i, j, separation, pass.now);
    };
    add_row(i, {});
    const std::size_t first_cell = packed[i].particle_class * pass.plan.class_count;
    for_each_pair_of(pass, i, list,
                     [&](std::uint32_t j, const Triple<Real>& separation, const auto& /*shift*/) {
                       if (!(dot(separation, separation) <
                             ready.cutoffs_squared[term.place_of(first_cell + packed[j].particle_class)]))
                         return;
                       neighbors.push_back(j);
                       add_row(j, separation);
                     });
    if (pass.neighborhoods.cells != nullptr && neighbors.size() > pass.neighborhoods.room) return;
    gradients.assign(3 * neighbors.size(), 0);
    energy = evaluate_neighborhood(ready, pass.instruction_set, rows.data(), std::uint32_t(neighbors.size()),
                                   gradients.data());
  }

  std::vector<std::uint32_t> neighbors;
  std::vector<Real> rows, gradients;
  std::uint32_t width = 0;
  Real energy = 0;
};

}  // namespace forcelink::cpu
