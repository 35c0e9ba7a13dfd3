#pragma once

#include <cstdint>

#include <forcelink/start.hpp>

#include "start/draws.hpp"

namespace forcelink {

/// The part of a Space's box where particles may be put.
class Room {
 public:
  Room(const Space& space, std::uint64_t particle_count, double default_margin);

  [[nodiscard]] const Box& box() const { return box_; }
  /// The lengths of the region. In two dimensions, the length along z is 0.
  [[nodiscard]] const Vector& lengths() const { return lengths_; }

  /// The point at these fractions of the lengths.
  [[nodiscard]] Vector point_at(const Vector& fractions) const;
  [[nodiscard]] Vector random_point(Draws& draws) const;

  /// Whether `point` or a periodic image of it is inside.
  [[nodiscard]] bool holds(const Vector& point) const;

 private:
  Box box_;
  Vector corner_{}, lengths_{};
};

}  // namespace forcelink
