// Shares a body's mass among given points, so that it keeps its centre and its moments of inertia.
#pragma once

#include <array>
#include <vector>

#include "system/box.hpp"

namespace forcelink {

class PointMassProblem {
 public:
  /// The `offsets` are from the centre of mass, in the principal axes, and uncertain by `rounding`. The
  /// `moments` are for a mass of 1. In two dimensions, only that about z counts.
  PointMassProblem(const std::vector<Triple<double>>& offsets, const Triple<double>& moments, int dimensions,
                   double rounding);

  /// The most even shares of the mass, none of them negative, if there are any that solve the problem.
  [[nodiscard]] std::vector<double> solution() const;

  [[nodiscard]] bool is_solved_by(const std::vector<double>& shares) const;

  /// The mass, its three first moments and its six second moments.
  using Moments = std::array<double, 10>;

 private:
  [[nodiscard]] std::vector<double> shares_at(const Moments& multipliers) const;
  [[nodiscard]] Moments shortfall(const std::vector<double>& shares) const;
  [[nodiscard]] double dual_value(const Moments& multipliers) const;

  std::vector<Moments> points_;  ///< those of a mass of 1 at each, in lengths of the body's radius
  Moments wanted_{};
  double tolerance_ = 0;
};

}  // namespace forcelink
