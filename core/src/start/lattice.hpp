#pragma once

#include <string>

namespace forcelink {

/// 2 or 3. Throws an ArgumentError if there is no such lattice.
int lattice_dimensions(const std::string& kind);

}  // namespace forcelink
