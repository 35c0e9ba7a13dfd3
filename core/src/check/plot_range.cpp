#include "check/plot_range.hpp"

#include <cmath>

namespace forcelink::check {

using plot::Range;
using plot::whole_range;

Range pair_range(const std::vector<double>& values) {
  const Range whole = whole_range(values);
  if (values.size() < 20) return whole;
  // Starting at the first well also leaves out the barrier of a potential that falls again at short range, as
  // Buckingham's does.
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

}  // namespace forcelink::check
