#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/contacts.hpp"
#include "model/interaction.hpp"
#include "parallel/communicator.hpp"
#include "physics/bath.hpp"

namespace forcelink {

/// Counts steps and tells the time. Time is a function of the step, so it does not depend on how a run is cut
/// up.
struct Clock {
  std::uint64_t step = 0;
  double dt = 0;
  Method method = Method::verlet;
  /// When the engine was last given particles. Their velocities did not lag then.
  std::uint64_t start_step = 0;
  double start_time = 0;

  [[nodiscard]] Instant after(std::uint64_t steps) const {
    const std::uint64_t elapsed = step + steps - start_step;
    // The fractional parts of the multiples of the golden ratio are the most evenly spread sequence.
    const float dither = static_cast<float>((step + steps + 1) * 0x9E3779B97F4A7C15 >> 40) * 0x1p-24F;
    if (method == Method::fire) return {step + steps, start_time, dt, 0, 0, 0, dither};
    const bool lags = elapsed > 0 && method != Method::brownian;
    return {step + steps,
            start_time + static_cast<double>(elapsed) * dt,
            dt,
            lags ? dt / 2 : 0,
            elapsed > 0 ? dt : 0,
            1,
            dither};
  }
  [[nodiscard]] Instant now() const { return after(0); }
  [[nodiscard]] bool is_at_start() const { return step == start_step; }

  void restart() {
    start_time = now().time;
    start_step = step;
  }
};

/// All that decides a trajectory, as the caller gave it.
struct Model {
  std::shared_ptr<const System> system;  ///< this rank's slice, as it was at the clock's start
  Slicing share;
  Precision precision = Precision::mixed;
  std::vector<Interaction> interactions;
  std::optional<Exclusions> exclusions;  ///< empty until the caller has chosen
  Integrator integrator;
  std::vector<SetPointer> frozen, unthermostatted;
  std::array<std::optional<Ramp>, 3> box_ramps;
  Triple<double> strain_rate{};  ///< of the piston, at the clock's start
  Contacts contacts;             ///< likewise
  std::uint64_t seed = 1, noise_stream = 0;
  std::optional<double> skin;
  Clock clock;

  [[nodiscard]] std::uint64_t noise_seed() const { return seed ^ noise_stream; }

  /// Of all slices.
  [[nodiscard]] std::uint64_t particle_count() const { return share.particle_count(system->ids.size()); }
};

}  // namespace forcelink
