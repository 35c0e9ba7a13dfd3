#include "check/plot_range.hpp"

#include <algorithm>
#include <cmath>

namespace forcelink::check {
namespace {

/// `part` with room of `spans` times its own size on each side, within `whole`.
Range widened(const Range& part, double spans, const Range& whole) {
  const double room = spans * part.span();
  if (room == 0 || whole.span() < 2 * (part.span() + room)) return whole;
  return {std::max(whole.low, part.low - room), std::min(whole.high, part.high + room)};
}

}  // namespace

Range whole_range(const std::vector<double>& values) {
  if (values.empty()) return {};
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  return {*low, *high};
}

Range pair_range(const std::vector<double>& values) {
  const Range whole = whole_range(values);
  if (values.size() < 20) return whole;
  // Starting at the first well also leaves out the barrier of a law that turns over, as Buckingham's does.
  for (auto v = values.begin() + 1; v + 1 != values.end(); ++v) {
    if (v[0] < v[-1] && v[0] < v[1]) {
      const Range outer = whole_range({v, values.end()});
      Range range = widened(outer, 1.5, whole);
      if (whole.high > range.high) range.low = outer.low;
      return range;
    }
  }
  const bool diverges = std::abs(values[0]) > 3 * std::abs(values[values.size() / 20]);
  if (!diverges) return whole;
  auto end = values.end();
  while (end - values.begin() > 4 && end[-2] == values.back()) --end;
  return widened(whole_range({end - (end - values.begin()) / 4, end}), 10, whole);
}

Range field_range(const std::vector<double>& values) {
  if (values.empty()) return {};
  std::vector<double> sorted = values;
  std::sort(sorted.begin(), sorted.end());
  const std::size_t tail = sorted.size() / 20;
  return widened({sorted[tail], sorted[sorted.size() - 1 - tail]}, 2, whole_range(values));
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

}  // namespace forcelink::check
