#pragma once

#include <string>

#include "plugins/force.hpp"

namespace forcelink {

/// What ParameterInfo::type calls a forcelink_parameter_type. Throws an InputError if it is unknown.
const char* parameter_type_name(std::uint32_t type);

/// Checks `params` against the force's, and has the plugin make a law of them. Throws an ArgumentError.
Law prepare_law(const forcelink_force& code, const std::string& title, const Parameters& params,
                const Circumstances& circumstances);

}  // namespace forcelink
