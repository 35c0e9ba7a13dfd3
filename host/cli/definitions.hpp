#pragma once

#include <string>
#include <vector>

#include <forcelink/forces.hpp>

namespace forcelink::cli {

/// Reads the NAME=VALUE of each -D. Values mean what they do in a config's "constants". The builder checks
/// the names.
Constants parse_definitions(const std::vector<std::string>& definitions);

}  // namespace forcelink::cli
