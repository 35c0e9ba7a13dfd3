// Finds places for rigid shapes in a box, so that they do not overlap.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/quaternion.hpp"
#include "start/room.hpp"

namespace forcelink {

struct Shape {
  std::vector<Triple<double>> offsets;  ///< of its particles, from its centre
  std::uint64_t count = 0;              ///< of its copies
};

struct ShapePlacement {
  Triple<double> centre{};
  formats::Quaternion rotation;

  [[nodiscard]] Vector position_of(const Triple<double>& offset) const {
    return as_vector(centre + rotation.turn(offset));
  }
};

/// By shape, and then by copy. Throws an ArgumentError if there is no room for them all.
std::vector<std::vector<ShapePlacement>> place_shapes(const std::vector<Shape>& shapes, const Room& room,
                                                      double min_distance, std::uint64_t seed);

}  // namespace forcelink
