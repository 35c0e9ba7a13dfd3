#include "plot/axis.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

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
  const double room = spans * part.span();
  if (room == 0 || whole.span() < 2 * (part.span() + room)) return whole;
  return {std::max(whole.low, part.low - room), std::min(whole.high, part.high + room)};
}

Axis::Axis(Range range) {
  range = {std::clamp(range.low, -1e300, 1e300), std::clamp(range.high, -1e300, 1e300)};
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  if (size < 1e-290) {
    range = {-1, 1};
  } else if (range.span() < 1e-12 * size) {
    range = {range.low - size / 2, range.high + size / 2};
  }
  const double least = range.span() / 7;
  const double decade = std::pow(10.0, std::floor(std::log10(least)));
  step = decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
  // A curve that passes a tick by less than a line's width does not earn another step.
  first = std::floor(range.low / step + 0.01);
  steps = static_cast<int>(std::ceil(range.high / step - 0.01) - first);
}

std::string Axis::tick_text(int index, double unit) const {
  const int digits = 1 + static_cast<int>(std::log10(std::abs(first) + steps) + 1);
  return fmt::format("{:.{}g}", tick(index) / unit, std::max(digits, 5));
}

}  // namespace forcelink::plot
