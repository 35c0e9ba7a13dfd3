// What several ranks must have in common, and what they may not.
#pragma once

#include <string>

#include "model/interaction.hpp"
#include "parallel/communicator.hpp"

namespace forcelink {

/// The first rank throws an ArgumentError if another has found different code or tables for the force, or
/// if the force cannot be shared.
void agree_on_force(const Interaction& interaction, const Communicator& ranks);

/// For the first rank: the devices of all, in words.
std::string describe_devices(const std::string& mine, const Communicator& ranks);

}  // namespace forcelink
