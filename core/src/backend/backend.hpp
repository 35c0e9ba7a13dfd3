// What the simulation asks of a device.
#pragma once

#include <cstdint>
#include <future>
#include <memory>
#include <optional>
#include <vector>

#include "domains/domains.hpp"
#include "physics/tally.hpp"
#include "plan/integrator_plan.hpp"

namespace forcelink {

/// What a back end is made for. All must outlive it, and only it may change the plan.
struct Task {
  ForcePlan& plan;
  const Geometry& geometry;
  const IntegratorPlan& integrator;
  Domains* domains;  ///< null if one rank has all the particles
};

/// The lowest ordinal, in the order of ids, of the particles whose force failed.
using Culprit = std::optional<std::uint32_t>;

struct Advance {
  std::uint64_t steps = 0;  ///< that were made; one that failed or was thrown away has moved nothing
  bool list_is_stale = false;
  Culprit culprit;
  Culprit crowded;  ///< the lowest ordinal whose contacts did not fit, so that the step was thrown away
};

/// What a step has come to in one rank, or in all.
struct StepReport {
  StepSums sums;
  std::uint32_t culprit, crowded;  ///< the lowest ordinal, or `absent`
  std::uint32_t list_is_stale;

  StepReport& operator+=(const StepReport& other);
};

inline Culprit culprit_of(std::uint32_t ordinal) { return ordinal == absent ? Culprit() : ordinal; }

/// Ends one step on the host: it joins the reports of all ranks, and updates the integrator's state.
Advance end_step(const Task& task, StepReport report, const StepParameters& parameters, double dt,
                 IntegratorState& state);

/// By slot. They may stay on the device until some thread asks for them, and outlive the back end.
using Readings = std::shared_future<std::vector<Reading>>;

/// For those that are on the host already.
Readings ready_readings(std::vector<Reading> readings);

struct MeasureRequest {
  bool readings = false;
  std::int32_t first_part = Tally::no_part;  ///< the tally's parts are the interactions from this one on
  bool in_place = false;                     ///< the readings are to stay on the device for good
};

struct Measurement {
  Tally tally{};
  Culprit culprit;
  Readings readings;
  std::shared_ptr<const Reading> in_place;  ///< instead, in the device's memory
};

/// With several ranks, each has one, and all make the same calls. What they return is then of their own
/// particles alone, but for an Advance.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// Takes particles of its own precision, sorts them by the reference positions that they have, and lists
  /// their neighbours.
  virtual void load(AnyParticles particles, const IntegratorState& state) = 0;

  /// The same for the particles that it has, with new reference positions. It is needed whenever the list is
  /// stale.
  virtual void rebuild_neighbors() = 0;

  /// Makes up to `steps` steps. It may make fewer, and stops as soon as the list is stale, the box is
  /// stretched past what the geometry allows, or a force fails.
  virtual Advance advance(const Clock& clock, std::uint64_t steps) = 0;

  /// Evaluates the forces and changes nothing that a step reads.
  virtual Measurement measure(const Instant& now, const MeasureRequest& request) = 0;

  /// The entries of all neighbour lists, with their padding. It waits until they are built.
  virtual std::uint64_t list_entries() = 0;

  [[nodiscard]] virtual const IntegratorState& state() const = 0;

  /// A copy of the particles just as they are stored.
  virtual AnyParticles copy_to_host() = 0;
};

}  // namespace forcelink
