// Chooses the skin, the grid and the scales of coordinates. All go by rule and never by timing, so that runs
// repeat bit for bit.
#pragma once

#include <optional>
#include <vector>

#include <forcelink/system.hpp>

#include "physics/grid.hpp"

namespace forcelink {

/// Anchors have 32 bits. Past this, their rounding would take a noticeable part of the skin.
inline constexpr double max_cutoffs_per_edge = 4e6;

struct Geometry {
  /// `cutoffs` has the longest cutoff for each pair of classes, or 0. None may pass half the box's least
  /// width.
  Geometry(const Box& of_box, std::size_t particle_count, const std::vector<double>& cutoffs,
           std::optional<double> wanted_skin);

  template <class Real> [[nodiscard]] Metric<Real> metric() const;

  Box box;
  bool has_pairs = false;   ///< if not, there is no grid and no neighbour list
  double longest_move = 0;  ///< a particle that goes this far in one step has blown up
  double leeway = 0;
  Triple<int> zoom{};
  Grid grid{};
  /// For each pair of classes, in the grid's units. Empty if all are 1.
  std::vector<float> ranges_squared;
};

}  // namespace forcelink
