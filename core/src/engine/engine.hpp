#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "backend/step_driver.hpp"
#include "engine/device.hpp"
#include "engine/exact_state.hpp"
#include "model/change.hpp"
#include "system/reduction.hpp"

namespace forcelink {

/// Steps a model on a device, and follows its changes.
///
/// Until update() has been told of a change, the engine goes on with the settings that it had. With several
/// ranks, each has one and all make the same calls. Totals are then of all particles, and anything else is
/// of the rank's slice.
class Engine {
 public:
  /// Starts from the model's system, or goes on from `exact` if that was saved on the same terms. It takes
  /// over `backend`, or makes one, and adds to `profile` unless that is null.
  Engine(Model& model, Device& device, std::shared_ptr<Backend> backend = {},
         std::optional<ExactState> exact = {}, Profile* profile = nullptr);

  /// Follows the model, with the particles left on the device. Returns false if they would have to be stored
  /// in another way, which needs a new engine. Then, or if it throws an InputError, nothing has changed.
  /// Several ranks can follow only a change with no flags. It makes the next step too if it `may_step`, and
  /// that saves time.
  [[nodiscard]] bool update(const Change& given, bool may_step = false);
  /// Brings the velocities up to the positions with the forces that it has, and restarts the clock.
  void synchronize();
  /// Follows synchronize().
  void stop_barostat() { driver_.set_state({.stretch = state().stretch}); }

  /// Takes the totals at a step that is passed on the way.
  using OnTotals = std::function<void(const Tally&, const Clock&, const Box&)>;

  /// Stops early if FIRE has converged. It measures the states that its steps start from, if they are due.
  /// It also stops after a step at which events fire, and returns those.
  std::vector<Firing> advance(std::uint64_t steps, const StepDriver::IsDue& is_due = {},
                              const OnTotals& on_totals = {});
  Measurement measure(const MeasureRequest& request = {});
  /// On the CPU: the encounters of the particles that this rank moves.
  std::vector<PairRow> list_pairs(std::int32_t interaction) {
    measure();
    return driver_.list_pairs(model_.clock.now(), interaction);
  }
  /// Every particle, even if the forces on some have failed.
  Readings read_particles();
  /// As of the last measurement. Empty if no attribute changes.
  MeasuredColumns read_columns();
  /// The present values of the attributes that a run changes.
  Attributes changing_attributes();
  /// On one rank. It evaluates no force.
  Configuration configuration() { return frame_of(task_, state(), backend_->particles()).to_host(); }
  /// Likewise, but it leaves them on the device.
  ExternalFrame locate() {
    refresh_lists();  // as a measurement does, which may take up a stretched box
    return frame_of(task_, state(), backend_->particles());
  }
  /// The particles of all ranks that are in a rectangular region, with some that are around it.
  std::vector<FoundParticle> find_within(const Vector& low, const Vector& high);
  /// All the model's, and the "bias_energy". It evaluates no force.
  std::map<std::string, double> variables();
  /// The slice as it is stored, which is as it is if the clock is at its start. It evaluates no force.
  System stored_state();
  /// Those that a run will change, with their defaults or 0.
  void add_missing_attributes(System& system) const;
  Contacts contacts();
  ExactState save();

  [[nodiscard]] Box box() const { return stretched(geometry().box, state().stretch); }
  [[nodiscard]] const IntegratorState& state() const { return driver_.state(); }
  [[nodiscard]] const OnHost& on_host() const { return on_host_; }
  [[nodiscard]] const IntegratorPlan& integrator() const { return *task_.integrator; }
  [[nodiscard]] const ForcePlan& plan() const { return *task_.plan; }
  [[nodiscard]] const Meshes& meshes() const { return *task_.meshes; }
  [[nodiscard]] int domain_count() const { return geometry().domains; }

 private:
  [[nodiscard]] const Geometry& geometry() const { return *task_.geometry; }
  [[nodiscard]] ExactState::Terms terms(const ForcePlan& plan) const {
    return {model_.integrator.index(), model_.clock.dt, plan.longest_cutoff()};
  }

  // In engine.cpp: starting, stepping and reading.
  std::vector<Firing> make_steps(std::uint64_t steps, const StepDriver::IsDue& is_due,
                                 const OnTotals& on_totals);
  [[nodiscard]] Task task_for(std::shared_ptr<ForcePlan> plan, double neighbor_distance,
                              double total_mass) const;
  [[nodiscard]] std::optional<std::string> fault_of_space(const Box& box, const Vector& room,
                                                          const ForcePlan& plan) const;
  [[nodiscard]] std::optional<ReducedBox> reduction_for(const Box& box, const ForcePlan& plan) const;
  void give_geometry(Task& task, const Box& box, const Vector& room, Geometry::Wanted wanted,
                     Partition saved = {}) const;
  [[nodiscard]] Geometry::Wanted wanted_for(const ForcePlan& plan, double neighbor_distance) const;
  void follow(Task task);
  void load(const ExactParticles& particles);
  AnyParticles stored();
  ExactParticles exact() { return exact_particles(stored(), plan().columns); }
  void get_ready();
  void refresh_lists();
  void build_lists(bool references_kept);
  void follow_box();
  void add_heats(const std::vector<double>& heats);
  void give_meshes(Task& task, double slab_thickness) const;
  void follow_slab();
  void throw_if_failed(std::uint32_t culprit, std::uint32_t unheld);

  // In update.cpp:
  [[nodiscard]] std::optional<Vector> room_after(const Change& change, const ForcePlan& new_plan) const;
  double neighbor_distance_after(const Change& change, const Box& new_box);
  bool step_into(const Task& task);
  void append(std::vector<ExactParticle> added);

  Model& model_;
  Device& device_;
  Profile* profile_;
  std::shared_ptr<Backend> backend_;
  StepDriver driver_;
  Task task_;
  std::optional<VariablePlan> variables_;  ///< once they have been measured
  ContactCapacity contact_capacity_;
  double neighbor_distance_;
  double slab_thickness_ = 0;  ///< that the meshes allow for
  OnHost on_host_{true, true, true};
  bool has_new_box_ = false, knows_slab_ = false;
};

}  // namespace forcelink
