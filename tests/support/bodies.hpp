// The rotation of particles, for judges. It shares no code with the engine.
#pragma once

#include <string>

#include <forcelink/forcelink.hpp>

namespace forcelink::testing {

inline Vector vector_of(const System& system, const std::string& name, std::size_t i) {
  return {system.attributes.at(name + "_x")[i], system.attributes.at(name + "_y")[i],
          system.attributes.at(name + "_z")[i]};
}

inline void set_vectors(System& system, const std::string& name, const std::vector<Vector>& values) {
  for (std::size_t k = 0; k < 3; ++k) {
    std::vector<double>& column = system.attributes[name + "_" + "xyz"[k]];
    column.clear();
    for (std::size_t i = 0; i < system.positions.size(); ++i) column.push_back(values[i % values.size()][k]);
  }
}

inline double dot(const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/// A particle's own three axes, in those of the box.
inline std::array<Vector, 3> axes_of(const System& system, std::size_t i) {
  const double w = system.attributes.at("orientation_w")[i];
  const auto [x, y, z] = vector_of(system, "orientation", i);
  return {{{1 - 2 * (y * y + z * z), 2 * (x * y + w * z), 2 * (x * z - w * y)},
           {2 * (x * y - w * z), 1 - 2 * (x * x + z * z), 2 * (y * z + w * x)},
           {2 * (x * z + w * y), 2 * (y * z - w * x), 1 - 2 * (x * x + y * y)}}};
}

/// About the origin. The system must have orientations and moments of inertia.
inline Vector angular_momentum(const System& system) {
  Vector total{};
  for (std::size_t i = 0; i < system.positions.size(); ++i) {
    const Vector &x = system.positions[i], &v = system.velocities[i];
    const std::array<Vector, 3> axes = axes_of(system, i);
    for (std::size_t k = 0; k < 3; ++k) {
      total[k] += system.masses[i] * (x[(k + 1) % 3] * v[(k + 2) % 3] - x[(k + 2) % 3] * v[(k + 1) % 3]);
      for (std::size_t own = 0; own < 3; ++own)
        total[k] += vector_of(system, "inertia", i)[own] * dot(axes[own], vector_of(system, "spin", i)) *
                    axes[own][k];
    }
  }
  return total;
}

}  // namespace forcelink::testing
