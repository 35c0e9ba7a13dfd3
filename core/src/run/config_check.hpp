#pragma once

#include <forcelink/check.hpp>

#include "config/config.hpp"

namespace forcelink {

/// As Job::check().
CheckReport check_forces(const Config& config, System system, const Options& options);

}  // namespace forcelink
