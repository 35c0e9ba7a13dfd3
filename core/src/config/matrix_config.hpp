// A config's matrices, which have a number for each pair of types.
#pragma once

#include <optional>

#include <forcelink/forces.hpp>

#include "config/json_cursor.hpp"

namespace forcelink {

/// Reads an array of rows, or an object of rows by name. Returns nothing if `value` holds no row.
std::optional<PerPair> read_matrix(const JsonCursor& value);

}  // namespace forcelink
