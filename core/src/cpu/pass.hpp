#pragma once

#include <vector>

#include "model/host_term.hpp"
#include "physics/tally.hpp"
#include "plugins/instruction_set.hpp"

namespace forcelink::cpu {

/// What all blocks of one pass over the particles share.
template <class Real> struct Pass {
  const ForcePlan& plan;
  const std::vector<HostTermIn<Real>>& terms;
  Particles<Real> particles;
  const std::uint32_t* indices;  ///< by rank; null if the plan has no links
  Metric<Real> metric;
  Instant now;
  InstructionSet instruction_set;
  bool with_virial = false;  ///< its diagonal, for a step
  std::int32_t first_part = Tally::no_part;

  [[nodiscard]] std::int32_t part_of(const Term& term, std::size_t place) const {
    return first_part == Tally::no_part ? Tally::no_part : term.interactions[place] - first_part;
  }
};

}  // namespace forcelink::cpu
