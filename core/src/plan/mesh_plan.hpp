// Chooses the splitting and the mesh of a long-range term. Both go by rule, so that runs repeat bit for bit.
#pragma once

#include <vector>

#include "physics/mesh.hpp"
#include "physics/smooth_part.hpp"
#include "plan/force_plan.hpp"
#include "plan/geometry.hpp"

namespace forcelink {

struct MeshPlan {
  /// `thickness` bounds how far apart two particles are across a slab. Throws an InputError if there can be
  /// no such mesh.
  MeshPlan(const ForcePlan& plan, std::size_t of_term, const Geometry& geometry, double thickness);

  template <class Real> [[nodiscard]] SmoothPart<Real> smooth_part() const;
  /// The numbers that a Mesh points to.
  template <class Real> [[nodiscard]] std::vector<Real> tables() const {
    return {tables_.begin(), tables_.end()};
  }
  /// `tables` is a copy of those, aligned for a Cubic.
  template <class Real> [[nodiscard]] Mesh<Real> view(const Real* tables) const;

  std::size_t term;
  MeshShape shape{};
  double total_size;  ///< of the weights, in the units of the shape

 private:
  void fill_tables(const Term& its, const Box& cell, double unit);

  SmoothPart<double> smooth_part_{};
  std::vector<double> tables_;
  bool has_attribute_;
  Wire attribute_;
  std::uint32_t force_column_, energy_column_;
};

using Meshes = std::vector<MeshPlan>;

/// What the accuracy of a long-range term is a share of: the force between two RMS weights at their mean
/// spacing.
double reference_force(const Term& term, const Box& box);

/// The open axis of a box that has long-range forces, or else -1.
int slab_axis(const ForcePlan& plan, const Box& box);

/// One for each long-range term.
Meshes plan_meshes(const ForcePlan& plan, const Geometry& geometry, double thickness);

}  // namespace forcelink
