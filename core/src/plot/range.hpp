// Chooses the range of values that a chart or a picture shows.
#pragma once

#include <vector>

namespace forcelink::plot {

struct Range {
  double low = 0, high = 0;

  [[nodiscard]] double span() const { return high - low; }
};

/// From the least to the greatest of `values`, which must be finite.
Range whole_range(const std::vector<double>& values);

/// The range of `values`, which must be finite, less a few outliers.
Range bulk_range(const std::vector<double>& values);

/// `part` with a margin of `spans` times its own span on each side, or `whole` if that is not much wider.
Range widened(const Range& part, double spans, const Range& whole);

}  // namespace forcelink::plot
