#pragma once

#include <vector>

#include <forcelink/system.hpp>

namespace forcelink {

/// Gives a wrapped system new positions, and the images that Simulation::set_positions() promises. The
/// positions are left unwrapped.
void replace_positions(System& system, const std::vector<Vector>& positions);

}  // namespace forcelink
