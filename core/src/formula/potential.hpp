// What a formula computes, in the form that both code generators start from.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "formula/graph.hpp"

namespace forcelink::formula {

struct Potential {
  Graph graph;
  Id force_over_r = 0;  ///< or the torque of an angle, which has the same slot
  std::optional<Id> energy;
  std::vector<Id> constants;  ///< the uniform nodes that are outputs, or operands for each pair; sorted

  [[nodiscard]] std::vector<Id> outputs(bool with_energy = true) const {
    if (with_energy && energy) return {*energy, force_over_r};
    return {force_over_r};
  }

  [[nodiscard]] unsigned constant_index(Id id) const {
    return static_cast<unsigned>(std::ranges::lower_bound(constants, id) - constants.begin());
  }
};

}  // namespace forcelink::formula
