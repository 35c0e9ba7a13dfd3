// GSD's bodies, as point masses that share a molecule id.
#pragma once

#include "formats/gsd_input.hpp"
#include "formats/read_request.hpp"

namespace forcelink::gsd {

/// Gives each body a molecule id, and the members of HOOMD-blue's rigid bodies the masses and velocities with
/// which they move as those do. The system has its particles and their attributes. Returns the rigid bodies.
Bodies read_bodies(Input& input, const ReadRequest& request, System& system);

}  // namespace forcelink::gsd
