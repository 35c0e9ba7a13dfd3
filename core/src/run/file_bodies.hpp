// Holds a config to the rigid bodies of the files that it reads.
#pragma once

#include <forcelink/files.hpp>

#include "config/config.hpp"

namespace forcelink {

/// Throws an InputError that says what to write, unless the config's "rigid" keeps each of `bodies` together.
void require_rigid(const Config& config, const System& system, const Bodies& bodies);

}  // namespace forcelink
