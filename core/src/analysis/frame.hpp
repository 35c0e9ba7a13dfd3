// What the measurements need of a frame and of a set.
#pragma once

#include <cstddef>
#include <vector>

#include <forcelink/system.hpp>

namespace forcelink {

/// Throws an ArgumentError if there are none.
std::size_t count_members(const char* argument, const std::vector<bool>& members);

/// Throws an ArgumentError unless `frame` has that many particles, at finite positions in a box with a
/// volume.
void check_frame(const System& frame, std::size_t particles);

}  // namespace forcelink
