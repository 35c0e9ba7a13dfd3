#pragma once

#include <forcelink/system.hpp>

#include "parallel/communicator.hpp"

namespace forcelink {

/// The members of a bonded group are found by rounding their separation along each edge. In a small, tilted
/// box that may miss the nearest image, and this then throws an InputError.
void require_nearest_images(const System& slice, double neighbor_distance, const Slicing& share);

}  // namespace forcelink
