// How much memory a system needs, as far as can be told before it has any.
#pragma once

#include <optional>

#include <forcelink/options.hpp>

#include "plan/force_plan.hpp"
#include "plan/geometry.hpp"
#include "plan/mesh_plan.hpp"

namespace forcelink {

/// Attributes, bonds and contacts are left out, and a system that is not uniform has more neighbours. So one
/// that fits by this measure may still run out of memory.
struct Footprint {
  double particles = 0;
  double neighbors = 0;  ///< in the list of each
  double mesh_points = 0;

  /// For one kind of particle.
  static Footprint of_fluid(double particles, double density, int dimensions, double cutoff,
                            std::optional<double> skin);
  static Footprint of(const ForcePlan& plan, const Geometry& geometry, const Meshes& meshes);
  /// The least that the particles need if they stay within their present bounds, however large the box.
  static Footprint of_crowd(const ForcePlan& plan, const Model& model);

  /// Bytes that a back end holds while it reads the particles for a frame.
  [[nodiscard]] double working(Precision precision) const;

  /// Bytes that the host holds beside those, at the start.
  [[nodiscard]] double staging(Precision precision) const;
};

}  // namespace forcelink
