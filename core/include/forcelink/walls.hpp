// Surfaces that act on particles with a pair law of the distance to them. In a periodic box, each but a plane
// acts on the image of a particle that is nearest to its middle.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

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

/// With its faces across the axes.
struct Cuboid {
  Vector min{}, max{};
  Side side = Side::inside;
};

/// A shell with open ends, which acts on both its sides. Equal radii make a tube.
struct Cone {
  Vector from{}, to{};
  std::array<double, 2> radii{};
};

/// Likewise a shell. The order of a triangle's corners does not matter, and it need not be closed.
struct TriangleMesh {
  static constexpr std::size_t max_triangles = 2'000'000;
  std::vector<std::array<Vector, 3>> triangles;
};

/// Binary or text. Throws an InputError that names the place of a fault.
FORCELINK_API TriangleMesh read_stl(const std::filesystem::path& file);

using Wall = std::variant<Plane, Sphere, Cylinder, Cuboid, Cone, TriangleMesh>;

/// A rigid motion, as formulas of the run's time `t`.
struct Movement {
  /// Along an axis that has none, a wall stays and particles are free.
  std::array<std::string, 3> displacement{"", "", ""};
  std::string angle{};  ///< in radians; empty for no rotation
  Vector axis{0, 0, 1};
  std::optional<Vector> center{};  ///< which the displacement carries along; by default a wall's own middle
};

/// What the particles do to a wall.
struct WallLoad {
  Vector force{};
  Vector torque{};  ///< about the centre of its movement, or else its own middle
};

}  // namespace forcelink
