#pragma once

#include <forcelink/start.hpp>

#include "parallel/communicator.hpp"

namespace forcelink {

/// Draws the velocities of one rank's slice.
void draw_velocities(System& system, double temperature, std::uint64_t seed, std::uint32_t stream,
                     const Slicing& share);

}  // namespace forcelink
