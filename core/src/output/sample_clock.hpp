#pragma once

#include <cmath>
#include <cstdint>

#include <forcelink/error.hpp>

namespace forcelink {

/// The times of samples whose lags are counted, and which must therefore be evenly spaced.
struct SampleClock {
  std::uint64_t samples = 0, gaps = 0, last_step = 0;
  double total_gap = 0, last_time = 0;

  /// Returns whether the sample follows the last, which it may not after a restore.
  bool add(std::uint64_t step, double time, std::uint64_t every) {
    const bool follows = samples > 0 && step == last_step + every;
    const double gap = time - last_time;
    if (follows && gaps > 0 && std::abs(gap - interval()) > 1e-6 * interval() + 1e-14 * time)
      throw InputError(
          "a correlation needs samples that are evenly spaced in time, but the time step has changed");
    *this = {samples + 1, gaps + (follows ? 1 : 0), step, total_gap + (follows ? gap : 0), time};
    return follows;
  }

  [[nodiscard]] double interval() const { return gaps > 0 ? total_gap / double(gaps) : 0; }
};

}  // namespace forcelink
