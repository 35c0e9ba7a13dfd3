#pragma once

#include <functional>

#include "backend/backend.hpp"
#include "backend/external_pass.hpp"
#include "backend/list_life.hpp"
#include "backend/scenery.hpp"
#include "backend/thermostat_pass.hpp"

namespace forcelink {

struct Advance {
  std::uint64_t steps = 0;  ///< that were made; one that failed or was thrown away has moved nothing
  std::uint32_t culprit = absent, crowded = absent, unheld = absent;  ///< as in Control
  std::vector<std::pair<std::uint64_t, QueuedTotals>> measured{};     ///< by step
  std::vector<Firing> firings{};  ///< of the last step that was made, on all ranks, in any order
  std::vector<double> heats{};    ///< by thermostat
};

/// Runs schedules on a back end. It owns their order, the ghosts, retries, and queueing ahead.
///
/// With several ranks, each has one and all make the same calls. Totals are then those of all particles.
class StepDriver {
 public:
  using IsDue = std::function<bool(std::uint64_t step)>;

  explicit StepDriver(Backend& backend);

  /// Takes up a new task. Another geometry or other groups need new lists before the next evaluation.
  void follow(const Task& task);
  /// Gets the back end ready for the task's forces, which may take a GPU seconds. Evaluations need it first.
  void link();
  [[nodiscard]] bool is_linked() const { return is_linked_; }

  /// From the reference positions that the particles have, if those are `kept`, or else from new ones.
  void build_lists(bool references_kept);
  [[nodiscard]] bool lists_are_stale() const { return lists_are_stale_; }
  /// It waits until they are built.
  std::uint64_t list_entries();

  /// Makes up to `most` steps. It may make fewer, and stops as soon as the lists are stale, the box is
  /// stretched past what they allow, an event fires or a force fails. If it runs_ahead(), it also measures
  /// the state before each step that `is_due`.
  Advance advance(const Clock& clock, std::uint64_t most, const IsDue& is_due = {});
  /// Whether it queues many steps before it waits.
  [[nodiscard]] bool runs_ahead() const;
  /// With `tolerant`, external forces that have failed at this step before are left out if they fail again.
  Measurement measure(const Instant& now, const MeasureRequest& request, bool tolerant);
  /// Gives the particles the velocities and attributes that a tolerant measurement reports. Returns the
  /// thermostats' heats.
  std::vector<double> synchronize(const Instant& now);
  /// On the CPU, after a measurement.
  std::vector<PairRow> list_pairs(const Instant& now, std::int32_t interaction) {
    return backend_.list_pairs(evaluation(Goal::measure, now), interaction);
  }

  /// As synchronize(), follow(task) and one step from the `restarted` clock, to the bit, but in one pass that
  /// finds each separation once. The task differs only by parameters. Returns false, and has changed nothing,
  /// unless the back end and the forces allow that and the step stands.
  bool step_into(const Task& task, const Instant& now, const Clock& restarted);

  [[nodiscard]] const IntegratorState& state() const { return state_; }
  void set_state(const IntegratorState& state);

 private:
  Evaluation evaluation(Goal goal, const Instant& now);
  void queue(Evaluation& evaluation, bool tolerant = false);
  PassReport finish(const std::function<void()>& queue_passes);
  PassReport finish_with_room(std::uint64_t step, const std::function<void()>& queue_passes);
  void make_room_for_firings(std::uint32_t count);
  std::vector<Firing> take_firings(std::uint32_t own_count);
  void make_room(std::uint32_t neighbors, std::uint64_t step);
  std::uint32_t queue_steps(const Clock& clock, std::uint64_t most, const IsDue& is_due, Evaluation& last);
  void add_tails(Tally& tally, const Deformation& stretch, std::int32_t first_part = Tally::no_part) const;
  [[nodiscard]] PassReport of_all_ranks(const PassReport& own) const;

  Backend& backend_;
  Task task_;
  std::array<Schedule, 3> schedules_;  ///< by goal
  ExternalPass external_;
  ThermostatPass thermostats_;
  Scenery scenery_;
  std::shared_ptr<void> firing_memory_;
  std::span<Firing> firings_;  ///< in it
  IntegratorState state_;      ///< as of the last wait
  ListLife life_;
  const Evaluation* earlier_ = nullptr;  ///< during step_into()
  bool is_linked_ = false, lists_are_stale_ = true, lists_fit_ = false;
};

}  // namespace forcelink
