// Random values for the attributes of particles.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <string_view>

#include "start/draws.hpp"

namespace forcelink {

struct Distribution {
  enum class Kind { uniform, normal, lognormal, power_law };

  Kind kind = Kind::uniform;
  /// The ends of the range; or the mean and the standard deviation, before `min` and `max` cut the tails.
  double first = 0, second = 0;
  double exponent = 0;  ///< a power law's probability density goes as x^exponent
  double min = -std::numeric_limits<double>::infinity(), max = std::numeric_limits<double>::infinity();

  /// Throws an InputError if `min` and `max` leave next to nothing to draw.
  [[nodiscard]] double draw(Draws& draws) const;
};

/// A unit quaternion, uniform over all rotations, or in two dimensions over those about z.
std::array<double, 4> draw_orientation(Draws& draws, int dimensions);

/// The key of the Draws of one attribute.
std::uint64_t attribute_key(std::uint64_t seed, std::string_view name);

}  // namespace forcelink
