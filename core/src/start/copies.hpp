// A block of copies of a cell or a box, so many along each edge.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include <forcelink/error.hpp>

namespace forcelink {

using Copies = std::array<std::uint64_t, 3>;

/// A translation by a whole number of each edge.
using ImageShift = std::array<std::int64_t, 3>;

/// Checks the numbers of copies. In two dimensions the third may be 0, and is returned as 1.
inline Copies checked_copies(const std::string& argument, Copies copies, int dimensions) {
  if (dimensions == 2) {
    if (copies[2] > 1) throw ArgumentError(argument, "there is no third axis in two dimensions");
    copies[2] = 1;
  }
  for (const std::uint64_t along_axis : copies) {
    if (along_axis == 0) throw ArgumentError(argument, "each axis needs at least 1");
  }
  return copies;
}

/// The total of something that each copy has `each` of, or `limit` + 1 if it is more than `limit`.
inline std::uint64_t count_copies(std::uint64_t each, const Copies& copies, std::uint64_t limit) {
  for (const std::uint64_t along_axis : copies) {
    if (each > limit / along_axis) return limit + 1;
    each *= along_axis;
  }
  return each;
}

/// Visits the shift of each copy, with the first edge varying fastest.
template <class Visit> void for_each_copy(const Copies& copies, const Visit& visit) {
  const auto along = [&](std::size_t axis) { return static_cast<std::int64_t>(copies[axis]); };
  for (std::int64_t z = 0; z < along(2); ++z) {
    for (std::int64_t y = 0; y < along(1); ++y) {
      for (std::int64_t x = 0; x < along(0); ++x) visit(ImageShift{x, y, z});
    }
  }
}

}  // namespace forcelink
