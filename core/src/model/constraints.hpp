// From the constraints that a caller names to the distances that they hold.
#pragma once

#include <cstdint>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

/// By ordinals, with the lower one first.
struct HeldDistance {
  std::uint32_t first, second;
  double length;
};

/// With the system's own, in order, and each pair once. Throws an InputError that names the constraint which
/// is wrong.
std::vector<HeldDistance> held_distances(const std::vector<Constraint>& constraints, const Model& model);

/// Likewise, with the ids of all slices.
std::vector<HeldDistance> held_distances(const std::vector<Constraint>& constraints, const System& system,
                                         std::vector<std::int64_t> ids);

/// Throws an InputError for a particle, from the `first` on, that has no mass and is in no rigid set.
void require_masses(const Model& model, std::size_t first = 0);

}  // namespace forcelink
