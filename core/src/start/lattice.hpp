#pragma once

#include <cstddef>
#include <string>

namespace forcelink {

/// 2 or 3. Throws an ArgumentError if there is no such lattice.
int lattice_dimensions(const std::string& kind);

/// In a cell. Likewise.
std::size_t lattice_sites(const std::string& kind);

}  // namespace forcelink
