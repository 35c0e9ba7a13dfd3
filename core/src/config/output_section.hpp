// The config's "output" key.
#pragma once

#include "config/config.hpp"

namespace forcelink {

/// `config` has its interactions and stages already.
OutputConfig read_output(const JsonCursor& output, const Config& config);

}  // namespace forcelink
