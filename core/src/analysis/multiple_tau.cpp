#include "analysis/multiple_tau.hpp"

#include <algorithm>

namespace forcelink {
namespace {

/// The level below has the shorter ones.
std::uint64_t first_lag(std::size_t level) { return level == 0 ? 0 : MultipleTau::lags_per_level / 2; }

}  // namespace

void MultipleTau::add(Pair sample) {
  if (levels.empty()) first = sample;
  sample = {sample.a - first.a, sample.b - first.b};
  for (std::size_t k = 0;; ++k) {
    Level& level = k < levels.size() ? levels[k] : levels.emplace_back();
    const std::uint64_t now = level.samples++;
    level.recent[now % lags_per_level] = sample;
    for (std::uint64_t lag = first_lag(k); lag < std::min(level.samples, lags_per_level); ++lag) {
      const double earlier = level.recent[(now - lag) % lags_per_level].b;
      level.products[lag] += sample.a * earlier;
      ++level.counts[lag];
      level.sums[lag] = {level.sums[lag].a + sample.a, level.sums[lag].b + earlier};
    }
    if (now % 2 == 0) return;
    const Pair before = level.recent[(now - 1) % lags_per_level];
    sample = {(before.a + sample.a) / 2, (before.b + sample.b) / 2};
  }
}

std::vector<MultipleTau::Point> MultipleTau::result() const {
  std::vector<Point> points;
  if (levels.empty()) return points;
  const double samples = levels[0].counts[0];
  const Pair mean{levels[0].sums[0].a / samples, levels[0].sums[0].b / samples};
  for (std::size_t k = 0; k < levels.size(); ++k) {
    const Level& level = levels[k];
    for (std::uint64_t lag = first_lag(k); lag < lags_per_level && level.counts[lag] > 0; ++lag) {
      const double centered = level.products[lag] - mean.b * level.sums[lag].a - mean.a * level.sums[lag].b;
      points.push_back({lag << k, centered / level.counts[lag] + mean.a * mean.b});
    }
  }
  return points;
}

}  // namespace forcelink
