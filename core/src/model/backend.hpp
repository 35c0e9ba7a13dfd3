// What the simulation asks of a device.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "model/particle_arrays.hpp"
#include "model/protocol.hpp"
#include "physics/tally.hpp"

namespace forcelink {

/// What a back end is made for. All three must outlive it, and only it may change the plan.
struct Task {
  ForcePlan& plan;
  const Geometry& geometry;
  const Protocol& protocol;
};

/// The lowest rank, in the order of ids, of the particles whose force failed.
using Culprit = std::optional<std::uint32_t>;

struct Advance {
  std::uint64_t steps = 0;  ///< that were made; one that failed or was thrown away has moved nothing
  bool list_is_stale = false;
  Culprit culprit;
  Culprit crowded;  ///< the lowest rank whose contacts did not fit, so that the step was thrown away
};

struct Measurement {
  Tally tally{};
  Culprit culprit;
};

class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Takes particles of its own precision, sorts them by the anchors that they have, and lists their
  /// neighbours.
  virtual void load(AnyParticles particles, const Bath& bath) = 0;

  /// The same for the particles that it has, with new anchors. It is needed whenever the list is stale.
  virtual void rebuild_neighbors() = 0;

  /// Makes up to `steps` steps. It may make fewer, and stops as soon as the list is stale, the box is
  /// stretched past what the geometry allows, or a force fails.
  virtual Advance advance(const Clock& clock, std::uint64_t steps) = 0;

  /// Evaluates the forces and changes nothing that a step reads. `readings` is empty, or has room for every
  /// particle. The tally's parts are the interactions from `first_part` on, unless that is Tally::no_part.
  virtual Measurement measure(const Instant& now, std::span<Reading> readings, std::int32_t first_part) = 0;

  [[nodiscard]] virtual const Bath& bath() const = 0;

  /// A copy of the particles just as they are stored.
  virtual AnyParticles copy_to_host() = 0;
};

}  // namespace forcelink
