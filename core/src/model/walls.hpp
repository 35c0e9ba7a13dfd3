#pragma once

#include <optional>
#include <string>

#include "model/model.hpp"

namespace forcelink {

/// An interaction with a wall, which has no force yet. Throws an ArgumentError for a wall that is wrong.
Interaction at_wall(const SetPointer& set, const Wall& wall, const Cutoff& cutoff, const Ending& ending,
                    const Box& box);

/// Why the model's walls cannot act in this box, if they cannot: particles that cross a periodic face must
/// not find a wall in another place.
std::optional<std::string> fault_of_walls(const Model& model, const Box& box);

}  // namespace forcelink
