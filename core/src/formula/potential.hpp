// What a formula computes, in the form that both code generators start from.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "formula/graph.hpp"

namespace forcelink::formula {

struct Potential {
  Graph graph;
  /// The force over r, or the torque of an angle, or the three components of a field's force.
  std::vector<Id> force;
  std::optional<Id> energy;
  std::vector<Id> constants;  ///< the uniform nodes that are outputs, or operands for each pair; sorted

  [[nodiscard]] std::vector<Id> outputs(bool with_energy = true) const {
    std::vector<Id> all;
    if (with_energy && energy) all.push_back(*energy);
    for (const Id component : force) all.push_back(component);
    return all;
  }

  [[nodiscard]] unsigned constant_index(Id id) const {
    return static_cast<unsigned>(std::ranges::lower_bound(constants, id) - constants.begin());
  }
};

}  // namespace forcelink::formula
