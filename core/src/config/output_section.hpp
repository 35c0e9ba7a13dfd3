// The config's "output" key.
#pragma once

#include "config/config.hpp"

namespace forcelink {

/// Reads "output". The interactions and stages of `config` must have been read.
OutputConfig read_output(const JsonCursor& output, const Config& config);

}  // namespace forcelink
