// The box of an XYZ frame.
#pragma once

#include <span>

#include <forcelink/system.hpp>

#include "formats/xyz_keys.hpp"

namespace forcelink {

/// Reads the box from the keys of the line that `reader` is on. A non-periodic edge may have no length.
Box read_xyz_box(const LineReader& reader, const XyzKeys& keys);

/// Sets each edge that has no length at right angles to the others, and makes it span the particles.
void complete_edges(Box& box, std::span<const Vector> positions);

}  // namespace forcelink
