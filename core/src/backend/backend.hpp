// What the engine asks of a device. A back end only runs passes; the StepDriver decides which, and when.

#pragma once

#include <cstdint>
#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "backend/particle_store.hpp"
#include "integrators/control.hpp"
#include "integrators/split_step.hpp"
#include "physics/tally.hpp"
#include "plan/mesh_plan.hpp"

namespace forcelink {

class AnalysisDevice;

/// What the interactions with a tail add. Each is to be divided by the volume.
struct Tails {
  std::vector<double> energies;  ///< by interaction; empty if none has a tail
  double virial = 0;             ///< along each axis
};

/// All that has been planned for a model.
struct Task {
  std::shared_ptr<ForcePlan> plan;  ///< its potentials follow their ramps
  std::shared_ptr<const IntegratorPlan> integrator;
  std::shared_ptr<const Geometry> geometry;
  std::shared_ptr<Domains> domains;  ///< null if one rank has all the particles
  std::shared_ptr<const Meshes> meshes;
  Tails tails;
  Dispatch dispatch = Dispatch::fused;
  std::function<std::shared_ptr<const System>()> system;  ///< as in the Model, for external forces
  std::shared_ptr<AnalysisDevice> analysis{};             ///< if an external force has a cutoff
  std::uint32_t neighborhood_room = 0;                    ///< the StepDriver fills it in
};

/// All but what is in a device's memory.
SplitArguments split_arguments(const Task& task);

/// By slot. They may stay on the device until some thread asks for them, and outlive the back end.
using Readings = std::shared_future<std::vector<Reading>>;

/// For those that are on the host already.
inline Readings ready_readings(std::vector<Reading> readings) {
  std::promise<std::vector<Reading>> ready;
  ready.set_value(std::move(readings));
  return ready.get_future();
}

struct MeasureRequest {
  bool readings = false;
  std::int32_t first_part = Tally::no_part;  ///< the tally's parts are the interactions from this one on
  bool in_place = false;                     ///< the readings are to stay on the device for good
  bool shares = false;                       ///< with those, which must be in place
  /// In place of energies, the first six parts are to be the force and the torque on this interaction's wall.
  std::int32_t loaded_wall = Term::none;
};

struct Measurement {
  Tally tally{};
  std::uint32_t culprit = absent;         ///< the lowest ordinal whose force failed
  std::uint32_t unheld = absent;          ///< as in Control
  std::vector<double> external_energies;  ///< and then those of the biases; the tally includes them
  Readings readings;
  std::shared_ptr<const Reading> in_place;  ///< instead, in the device's memory
  std::shared_ptr<const Share> shares;      ///< likewise
  std::uint32_t owned = 0;                  ///< how many those two have
};

/// One particle's side of a pair, of a bond or of a wall.
struct PairRow {
  std::uint32_t first, second;  ///< ordinals, or the_wall
  Triple<double> separation, force, torque;
  double energy;
  double history[max_listed_outputs];
};

/// The host waits for no more at once.
inline constexpr std::uint32_t most_queued_steps = 256;

/// What the passes of one schedule share.
struct Evaluation {
  Goal goal;
  Instant now;
  StepParameters parameters;
  std::uint32_t place_in_queue = 0;
  MeasureRequest request;
  /// For the first step after a change: a synchronisation with the forces that were kept, in the same pass.
  const Evaluation* earlier = nullptr;
  Share common_share{};
  bool is_between_steps = false;  ///< a measurement, of the state that the step at its place starts from
};

/// What an evaluation needs of the meshes, beside forces and energies.
struct MeshRequest {
  bool virial, virial_of_each;
  Communicator ranks;  ///< they add up their meshes, and each transforms the whole
};

MeshRequest mesh_request(const Task& task, const Evaluation& evaluation);

/// With several ranks, a pass that reads neighbours is run for the particles that meet no ghost while the
/// ghosts are on their way, and then for the rest. A back end may leave all of them to the second call.
enum class Portion { all, interior, border };

/// What the passes have come to since the last wait.
struct PassReport {
  Control control;
  Totals totals;
};

/// It lasts as long as its simulation, whatever changes. With several ranks, each has one, and all make the
/// same calls.
class Backend {
 public:
  Backend() = default;
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  virtual ParticleStore& particles() = 0;

  /// Takes up a task's geometry and groups. New lists must follow.
  virtual void set_geometry(const Task& task) = 0;
  /// Sorts the particles, lists their neighbours, and clears the Control but for its state.
  virtual void build_lists(const Census& census, bool references_kept) = 0;
  /// After lists_overflowed().
  virtual void enlarge_lists(const Control& control) = 0;
  // With several ranks, after a wait: where the sort has put each particle, and whether one of this rank's
  // own is in a group with a particle that is not here.
  [[nodiscard]] virtual const std::uint32_t* places() const = 0;
  [[nodiscard]] virtual bool lacks_partners() = 0;
  /// With their padding. `control` is from the first wait after they were built.
  [[nodiscard]] virtual std::uint64_t list_entries(const Control& control) const = 0;

  /// Takes up a task's forces and integrator. A GPU links kernels only if those that it has will not do.
  virtual void set_forces(const Task& task) = 0;
  /// Keeps the present forces beside the next, for one Evaluation::earlier. Returns false if it has no such
  /// pass.
  virtual bool keep_forces() = 0;
  /// After ForcePlan::follow_ramps() has changed some.
  virtual void update_potentials() = 0;

  /// Whether run() returns before the pass is over, so that it pays to queue several steps.
  [[nodiscard]] virtual bool runs_ahead() const = 0;
  /// Calls work(), and may hand the passes that it runs to the device many at a time. No code of the user's
  /// may use the device meanwhile.
  virtual void batch_passes(const std::function<void()>& work) { work(); }
  /// It does nothing if the Control halts the evaluation's place in the queue.
  virtual void run(const Pass& pass, const Evaluation& evaluation, Portion portion) = 0;
  virtual PassReport wait() = 0;
  /// Clears the Control, unless it says that the lists have overflowed, and gives it this state.
  virtual void reset(const IntegratorState& state) = 0;
  /// After a wait, on a back end that runs ahead.
  [[nodiscard]] virtual QueuedTotals queued_totals(std::uint32_t /*place_in_queue*/) const { return {}; }
  /// On the CPU alone, after a measurement.
  virtual std::vector<PairRow> list_pairs(const Evaluation& /*evaluation*/, std::int32_t /*interaction*/) {
    return {};
  }
  /// From the device's memory. It waits.
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  /// Hands over what the last measurement was asked to read.
  virtual void take_readings(const MeasureRequest& request, Measurement& measurement) = 0;
};

}  // namespace forcelink
