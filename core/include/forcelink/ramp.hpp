#pragma once

#include <cstdint>

namespace forcelink {

/// A number that is `from` until `first_step`, `to` from `last_step` on, and linear in between. A plain
/// number is a ramp that stays where it is.
struct Ramp {
  Ramp(double value = 0) : from(value), to(value) {}
  Ramp(double from_value, double to_value, std::uint64_t first, std::uint64_t last)
      : from(from_value), to(to_value), first_step(first), last_step(last) {}

  [[nodiscard]] double at(std::uint64_t step) const {
    if (step >= last_step) return to;
    if (step <= first_step) return from;
    return from + (to - from) *
                      (static_cast<double>(step - first_step) / static_cast<double>(last_step - first_step));
  }

  bool operator==(const Ramp&) const = default;

  double from, to;
  std::uint64_t first_step = 0, last_step = 0;
};

}  // namespace forcelink
