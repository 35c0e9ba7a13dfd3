#pragma once

#include "config/config.hpp"

namespace forcelink {

/// How many particles the recipe makes, with its copies. A file counts as one.
double generated_count(const SystemConfig& system);

/// Refuses a generated system that is too large for the device, before minutes have gone into making it.
void refuse_if_too_large(const Config& config, const Options& options);

}  // namespace forcelink
