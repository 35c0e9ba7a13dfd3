// Keeps a run that starts from another's state from repeating its random numbers.
#pragma once

#include <cstdint>

#include <forcelink/system.hpp>

#include "parallel/communicator.hpp"

namespace forcelink {

/// 64 bits that differ between any two states of a system, and are the same however it is cut into slices.
std::uint64_t state_digest(const System& slice, const Slicing& share = {});

/// Sets System::generated for the present positions.
System marked_as_generated(System system);

bool is_generated(const System& system);

}  // namespace forcelink
