// A config's ramps. As read, they start at step 0, and a `last_step` of 0 stands for the length of the stage.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>

#include <forcelink/driving.hpp>
#include <forcelink/forces.hpp>
#include <forcelink/integrators.hpp>

#include "config/json_cursor.hpp"

namespace forcelink {

/// The steps of a stage.
struct Span {
  std::uint64_t first_step = 0, steps = 0;

  /// Saturates at UINT64_MAX, so a stage that is too long to count never ends.
  [[nodiscard]] std::uint64_t last_step() const {
    return first_step + std::min(steps, UINT64_MAX - first_step);
  }
};

/// Reads a number, or an object with "from", "to" and "steps".
Ramp read_ramp(const JsonCursor& value);

/// Calls `action` on each ramp, skipping constant ones.
void for_each_ramp(Parameters& params, const std::function<void(Ramp&)>& action);
void for_each_ramp(Integrator& integrator, const std::function<void(Ramp&)>& action);
void for_each_ramp(Driving& driving, const std::function<void(Ramp&)>& action);

template <class Settings> bool has_ramp(Settings settings) {
  bool found = false;
  for_each_ramp(settings, [&](const Ramp& /*ramp*/) { found = true; });
  return found;
}

/// Whether some ramp has no "steps" of its own.
template <class Settings> bool needs_stage_length(Settings settings) {
  bool found = false;
  for_each_ramp(settings, [&](const Ramp& ramp) { found = found || ramp.last_step == 0; });
  return found;
}

/// A copy of `settings` whose ramps start at the first step of `stage`.
template <class Settings> Settings scheduled(Settings settings, const Span& stage) {
  for_each_ramp(settings, [&](Ramp& ramp) {
    const Span span{stage.first_step, ramp.last_step == 0 ? stage.steps : ramp.last_step};
    ramp = {ramp.from, ramp.to, span.first_step, span.last_step()};
  });
  return settings;
}

}  // namespace forcelink
