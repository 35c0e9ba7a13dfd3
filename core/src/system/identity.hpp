// Whether two systems are of the same particles: alike in all that a run does not change.

#pragma once

#include <cstdint>

#include <forcelink/system.hpp>

#include "parallel/communicator.hpp"

namespace forcelink {

/// Throws an InputError that says how a saved system differs. Both are complete.
void require_same_particles(const System& saved, const System& present);

/// 64 bits of what that compares, however the system is cut into slices.
std::uint64_t identity_digest(const System& slice, const Communicator& ranks = {});

}  // namespace forcelink
