#pragma once

#include <span>
#include <vector>

#include "physics/clusters.hpp"

namespace forcelink {

/// How many degrees of freedom a network's constraints take. That is fewer than there are if some follow from
/// the others, as in methane with every bond and angle held. `is_frozen` goes by member. Throws an InputError
/// if there are too many such to count.
std::size_t count_independent(std::span<const HeldPair> pairs, const std::vector<bool>& is_frozen,
                              int dimensions);

}  // namespace forcelink
