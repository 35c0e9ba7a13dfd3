#include "plot/range.hpp"

#include <algorithm>

namespace forcelink::plot {

Range whole_range(const std::vector<double>& values) {
  if (values.empty()) return {};
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  return {*low, *high};
}

Range bulk_range(const std::vector<double>& values) {
  if (values.empty()) return {};
  std::vector<double> sorted = values;
  std::sort(sorted.begin(), sorted.end());
  const std::size_t tail = sorted.size() / 20;
  return widened({sorted[tail], sorted[sorted.size() - 1 - tail]}, 2, whole_range(values));
}

Range widened(const Range& part, double spans, const Range& whole) {
  const double margin = spans * part.span();
  if (margin == 0 || whole.span() < 2 * (part.span() + margin)) return whole;
  return {std::max(whole.low, part.low - margin), std::min(whole.high, part.high + margin)};
}

}  // namespace forcelink::plot
