#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace forcelink {

/// The covariance of a(t + lag) and b(t), by the multiple-tau method: Ramirez, Sukumaran, Vorselaars and
/// Likhtman, J. Chem. Phys. 133, 154103 (2010). Each level takes the means of pairs of the samples of the
/// level below, and so reaches twice as far in the same memory.
struct MultipleTau {
  static constexpr std::uint64_t lags_per_level = 32;

  struct Pair {
    double a = 0, b = 0;
  };
  struct Level {
    std::uint64_t samples = 0;
    std::array<Pair, lags_per_level> recent{};  ///< a ring
    std::array<double, lags_per_level> products{}, counts{};
    std::array<Pair, lags_per_level> sums{};  ///< of the factors of those
  };
  struct Point {
    std::uint64_t lag;  ///< in samples
    double value;
  };

  void add(Pair sample);
  /// For a break in the series. The sums stay.
  void forget_samples() {
    for (Level& level : levels) level.samples = 0;
  }
  /// Up to the longest lag that has been seen.
  [[nodiscard]] std::vector<Point> result() const;

  Pair first;  ///< which is taken from all samples, so that a large mean costs no digits
  std::vector<Level> levels;
};

}  // namespace forcelink
