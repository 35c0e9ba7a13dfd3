// Checks of the numbers that callers give.
#pragma once

#include <cmath>
#include <string>

#include <fmt/format.h>
#include <forcelink/error.hpp>
#include <forcelink/options.hpp>
#include <forcelink/ramp.hpp>

namespace forcelink {

/// Whether `value` is zero or keeps all its digits at this precision.
inline bool fits(double value, Precision precision) {
  return value == 0 ||
         (precision == Precision::mixed ? std::isnormal(static_cast<float>(value)) : std::isnormal(value));
}

/// What a message says of a number that does not fit.
inline constexpr const char* beyond_precision =
    "is out of range at this precision: use other units, or double precision";

inline void check_positive(const std::string& argument, double value) {
  if (!(value > 0) || !std::isfinite(value))
    throw ArgumentError(argument, fmt::format("{} is not a positive number", value));
}

inline void check_ramp(const std::string& argument, const Ramp& ramp) {
  for (const double value : {ramp.from, ramp.to}) {
    if (!std::isfinite(value)) throw ArgumentError(argument, fmt::format("{} is not finite", value));
  }
  if (ramp.last_step < ramp.first_step)
    throw ArgumentError(argument, fmt::format("a ramp cannot end at step {} if it starts at step {}",
                                              ramp.last_step, ramp.first_step));
}

}  // namespace forcelink
