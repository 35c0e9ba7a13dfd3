#pragma once

#include "backend/backend.hpp"
#include "cpu/coordinate_batch.hpp"
#include "cpu/neighbor_list.hpp"

namespace forcelink::cpu {

/// Every encounter in which an interaction acts on a particle of the pass.
template <class Real>
FORCELINK_SHARED_APART std::vector<PairRow> pair_rows_of(std::int32_t interaction,
                                                         const PassArguments<Real>& pass,
                                                         const NeighborList& list) {
  std::vector<PairRow> rows;
  const auto batch = std::make_unique<CoordinateBatch<Real>>();
  const std::uint32_t* const ordinals = pass.particles.labels.ordinals;
  for (const HostTermIn<Real>& ready : pass.terms) {
    const Term& term = ready.term;
    const Wiring& wiring = term.wirings[FORCELINK_STAGE_FORCE];
    if (!wiring.exists || std::ranges::count(term.interactions, interaction) == 0) continue;
    for (std::uint32_t first = 0; first < pass.count; first += lanes) {
      batch->start(pass, first, std::min<std::uint32_t>(first + lanes, pass.count), list.rows(first / lanes));
      batch->run(ready, FORCELINK_STAGE_FORCE, /*with_energy=*/true, [&](int count) {
        for (int k = 0; k < count; ++k) {
          if (term.interactions[batch->place(k)] != interaction) continue;
          const InternalCoordinate<Real> coordinate = batch->coordinate(k);
          PairRow row{
              ordinals[first + batch->lane(k)],
              coordinate.other != the_wall ? ordinals[coordinate.other] : the_wall,
              coordinate.direction.template as<double>(),
              batch->force(k).template as<double>(),
              term.force->gives(FORCELINK_TORQUE) ? batch->torque(k).template as<double>() : Triple<double>{},
              batch->contribution(k).energy};
          wiring.for_each_output([&](int slot, const Wire& wire) {
            if (wire.role == FORCELINK_HISTORY) row.history[wire.index] = batch->output(slot, k);
          });
          rows.push_back(row);
        }
      });
    }
  }
  return rows;
}

}  // namespace forcelink::cpu
