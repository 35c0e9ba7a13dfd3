#pragma once

#include <vector>

#include <forcelink/system.hpp>

namespace forcelink {

/// The images that Simulation::set_positions() promises for new positions of a wrapped system, before those
/// are wrapped.
std::vector<Image> images_for(const System& system, const std::vector<Vector>& positions);

}  // namespace forcelink
