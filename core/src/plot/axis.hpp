// What an axis of a plot covers, and where its ticks are.
#pragma once

#include <string>
#include <vector>

namespace forcelink::plot {

struct Range {
  double low = 0, high = 0;

  [[nodiscard]] double span() const { return high - low; }
};

// Each takes finite values.

Range whole_range(const std::vector<double>& values);
/// All but a few that lie far from the rest.
Range bulk_range(const std::vector<double>& values);

/// `part` with room of `spans` times its own size on each side, or `whole` if that is not much more.
Range widened(const Range& part, double spans, const Range& whole);

/// About five round steps that cover a range, which may be a single value.
struct Axis {
  explicit Axis(Range range);

  [[nodiscard]] double fraction(double value) const { return (value / step - first) / steps; }
  [[nodiscard]] double tick(int index) const { return (first + index) * step; }
  /// In multiples of `unit`, with the digits that tell it from the next.
  [[nodiscard]] std::string tick_text(int index, double unit = 1) const;

  double step, first;
  int steps;
};

}  // namespace forcelink::plot
