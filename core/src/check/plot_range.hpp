// Chooses what part of a curve a plot shows.
#pragma once

#include <vector>

namespace forcelink::check {

struct Range {
  double low = 0, high = 0;

  [[nodiscard]] double span() const { return high - low; }
};

// Each takes finite values, in order along the curve.

Range whole_range(const std::vector<double>& values);
/// The wells and the tail, with the foot of the core.
Range pair_range(const std::vector<double>& values);
/// All but the spikes at singular points.
Range field_range(const std::vector<double>& values);

/// About five round steps that cover a range, which may be a single value.
struct Axis {
  explicit Axis(Range range);

  [[nodiscard]] double fraction(double value) const { return (value / step - first) / steps; }
  [[nodiscard]] double tick(int index) const { return (first + index) * step; }

  double step, first;
  int steps;
};

}  // namespace forcelink::check
