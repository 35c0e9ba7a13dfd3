// What the simulation asks of a device.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <variant>

#include "model/particle_arrays.hpp"
#include "physics/tally.hpp"

namespace forcelink {

/// Counts steps and tells the time. Time is a function of the step, so it does not depend on how a run is cut
/// up.
struct Clock {
  std::uint64_t step = 0;
  double dt = 0;
  /// When the back end was last given particles. Their velocities did not lag then.
  std::uint64_t start_step = 0;
  double start_time = 0;

  [[nodiscard]] Instant after(std::uint64_t steps) const {
    const std::uint64_t elapsed = step + steps - start_step;
    return {step + steps, start_time + static_cast<double>(elapsed) * dt, dt, elapsed == 0 ? 0 : dt / 2};
  }
  [[nodiscard]] Instant now() const { return after(0); }

  void restart() {
    start_time = now().time;
    start_step = step;
  }
};

/// The lowest rank, in the order of ids, of the particles whose force failed.
using Culprit = std::optional<std::uint32_t>;

struct Advance {
  std::uint64_t steps = 0;  ///< that were made; one that failed does not count and has changed nothing
  bool list_is_stale = false;
  Culprit culprit;
};

struct Measurement {
  Tally tally{};
  Culprit culprit;
};

/// Adds in a fixed order, so that totals repeat bit for bit.
inline Tally total(std::span<const Tally> parts) {
  Tally sum{};
  for (const Tally& part : parts) sum += part;
  return sum;
}

/// A back end is made for one ForcePlan and Geometry, which must outlive it. It is given particles by load().
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual void load(const System& system) = 0;

  /// Sorts the particles and lists their neighbours. It is needed after load() and whenever the list is
  /// stale.
  virtual void rebuild_neighbors() = 0;

  /// Makes up to `steps` steps. It may make fewer, and stops as soon as the list is stale or a force fails.
  virtual Advance advance(const Clock& clock, std::uint64_t steps) = 0;

  /// Evaluates the forces and changes nothing. `readings` is empty, or has room for every particle.
  virtual Measurement measure(const Instant& now, std::span<Reading> readings) = 0;

  /// A copy of the particles just as they are stored.
  virtual std::variant<HostParticles<float>, HostParticles<double>> copy_to_host() = 0;
};

}  // namespace forcelink
