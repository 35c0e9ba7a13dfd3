#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "start/draws.hpp"
#include "start/room.hpp"

namespace forcelink {

/// The unwrapped positions of a chain of this kind, or nothing if it could not be fitted into the room.
std::optional<std::vector<Vector>> random_walk(const ChainKind& kind, std::size_t bead_count,
                                               const Room& room, Draws draws);

}  // namespace forcelink
