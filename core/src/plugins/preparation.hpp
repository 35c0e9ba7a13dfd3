#pragma once

#include <string>

#include "plugins/force.hpp"

namespace forcelink {

/// Checks `params` against the force's, and has the plugin make a potential of them. Throws an ArgumentError.
Potential prepare_potential(const forcelink_force& code, const std::string& title, const Parameters& params,
                            const Circumstances& circumstances);

}  // namespace forcelink
