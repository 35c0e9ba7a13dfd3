#pragma once

#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace forcelink {

/// Applies `path=value` to a config. The path is as a Place prints it, and objects along it are made if need
/// be. The value is JSON, or else a string; null takes a key out.
void apply_override(nlohmann::json& config, std::string_view assignment);

}  // namespace forcelink
