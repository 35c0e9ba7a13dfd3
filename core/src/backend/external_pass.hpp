#pragma once

#include <optional>
#include <vector>

#include "backend/backend.hpp"
#include "plan/variable_plan.hpp"

namespace forcelink {

/// Calls the external forces, checks what they return, and puts their sum and the forces of the biases in the
/// force buffer.
class ExternalPass {
 public:
  /// Passes on what a force throws, and throws a SimulationError for a result that is wrong. If it is
  /// `tolerant` and one has failed at this step before, it leaves that force out instead. So the state after
  /// a failure can be read, and the force removed.
  void run(const Task& task, const IntegratorState& state, const Instant& now, ParticleStore& particles,
           bool tolerant);

  // Of the last run:
  [[nodiscard]] const SymmetricTensor& virial() const { return virial_; }
  /// Its energy and virial belong to no particle, so all have an equal part.
  [[nodiscard]] Share share_of_each(std::uint64_t particle_count) const;
  void add_to(Measurement& measurement) const;

 private:
  void add_force(std::size_t k, const Task& task, const IntegratorState& state, const Instant& now,
                 ParticleStore& particles);

  void add_biases(const Task& task, const IntegratorState& state, const Instant& now,
                  ParticleStore& particles);

  std::vector<double> energies_;
  SymmetricTensor virial_{};
  std::optional<std::uint64_t> failed_step_;
};

/// What an external force is shown of the particles. `state` has the stretch of the box.
ExternalFrame frame_of(const Task& task, const IntegratorState& state, ParticleStore& particles);

/// Every rank calls it at once, and gets all the members.
MemberFrame frame_of(const VariablePlan& plan, const Task& task, const IntegratorState& state,
                     const Instant& now, ParticleStore& particles);

}  // namespace forcelink
