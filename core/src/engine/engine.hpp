#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "engine/device.hpp"
#include "engine/exact_state.hpp"

namespace forcelink {

/// Steps a model on a device. While it lives, only the model's clock changes.
///
/// With several ranks, each has one and all make the same calls. Totals are then of all particles, and
/// anything else is of the rank's slice.
class Engine {
 public:
  /// Starts from the model's system, or goes on from `exact` if that was saved on the same terms. It adds to
  /// `profile`, unless that is null.
  Engine(Model& model, Device& device, std::optional<ExactState> exact = {}, Profile* profile = nullptr);

  /// Stops early if FIRE has converged.
  void advance(std::uint64_t steps);

  Measurement measure(const MeasureRequest& request = {});

  /// Every particle, even if the forces on some have failed.
  Readings read_particles();

  /// As of the last measurement. Empty if no attribute changes.
  MeasuredColumns read_columns();

  /// Those that a run will change, with their defaults or 0.
  void add_missing_attributes(System& system) const;

  Contacts contacts();

  ExactState save();

  [[nodiscard]] Box box() const { return stretched(geometry_->box, state().stretch); }
  [[nodiscard]] const IntegratorState& state() const { return backend_->state(); }
  [[nodiscard]] const IntegratorPlan& integrator() const { return integrator_; }
  [[nodiscard]] const ForcePlan& plan() const { return plan_; }
  [[nodiscard]] int domain_count() const { return geometry_->domains; }

 private:
  [[nodiscard]] ExactState::Terms terms() const {
    return {model_.integrator.index(), model_.clock.dt, longest_cutoff_};
  }
  [[nodiscard]] std::unique_ptr<Geometry> make_geometry(const Box& box, const Vector& room) const;
  void start_backend(const ExactParticles& particles, const IntegratorState& state, Partition saved = {});
  void load(const ExactParticles& particles, const IntegratorState& state);
  AnyParticles stored();
  ExactParticles exact() { return exact_particles(stored(), plan_.columns); }
  Measurement measure_all(const MeasureRequest& request);
  void refresh_neighbors();
  void note_lists();
  void follow_box();
  void throw_if_failed(Culprit culprit);

  Model& model_;
  Device& device_;
  Profile* profile_;
  ForcePlan plan_;
  double longest_cutoff_, neighbor_distance_;
  IntegratorPlan integrator_;
  ContactCapacity contact_capacity_;
  std::unique_ptr<Geometry> geometry_;
  std::unique_ptr<Domains> domains_;  ///< null with one rank
  std::unique_ptr<Backend> backend_;
  bool list_is_stale_ = false, has_new_box_ = false;
};

}  // namespace forcelink
