#pragma once

#include <memory>
#include <vector>

#include "backend/backend.hpp"
#include "physics/thermostat.hpp"

namespace forcelink {

/// Runs a plan's thermostats. With several ranks, all make the same calls.
class ThermostatPass {
 public:
  void follow(const DrivingPlan& plan, ParticleStore& particles);
  /// Adds their forces to the force buffer.
  void run(const Task& task, const IntegratorState& state, const Instant& now, ParticleStore& particles,
           bool is_step);
  /// The work of each, after a pass that has kicked the particles for so long.
  [[nodiscard]] std::vector<double> heats(const Task& task, double duration, ParticleStore& particles) const;

 private:
  struct Running {
    std::shared_ptr<void> axes, means;
    ThermostatStep step{};
  };

  std::vector<Running> each_;
  std::shared_ptr<void> free_shares_;
};

}  // namespace forcelink
