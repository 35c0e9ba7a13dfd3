// Surfaces that act on particles with a pair law of the distance to them. They stay where they are, and are
// not repeated in a periodic box.
#pragma once

#include <variant>

#include <forcelink/system.hpp>

namespace forcelink {

/// Where the particles are.
enum class Side : bool { outside, inside };

struct Plane {
  Vector point{};
  Vector normal{};  ///< towards the particles; of any length
};

struct Sphere {
  Vector center{};
  double radius = 0;
  Side side = Side::inside;
};

/// With no ends.
struct Cylinder {
  Vector point{}, axis{};
  double radius = 0;
  Side side = Side::inside;
};

using Wall = std::variant<Plane, Sphere, Cylinder>;

}  // namespace forcelink
