// The config's "output" key, and the "observables" that it names.
#pragma once

#include "config/config.hpp"

namespace forcelink {

/// Those of all stages, by number, as in the log's columns.
std::vector<std::string> name_interactions(const Config& config);

/// The interactions and stages of `config` must have been read.
OutputConfig read_output(const JsonCursor& top, const Config& config);

}  // namespace forcelink
