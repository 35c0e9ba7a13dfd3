#pragma once

#include "plan/force_plan.hpp"
#include "plan/geometry.hpp"

namespace forcelink {

/// Throws an ArgumentError unless the integrator's settings make sense for this box.
void check_integrator(const Integrator& integrator, const Box& box, Precision precision);

/// Likewise.
void check_box_ramps(const std::array<std::optional<Ramp>, 3>& lengths, const Box& box, Precision precision);

Method method_of(const Integrator& integrator);

/// Turns a model's integrator and ramps into the StepParameters of each step.
class IntegratorPlan {
 public:
  /// Throws an InputError if the model's settings do not go together. The model must outlive it.
  IntegratorPlan(const Model& model, const ForcePlan& plan, double neighbor_distance);

  [[nodiscard]] StepParameters parameters(std::uint64_t step, const Geometry& geometry) const;

  StepVariant variant{};
  double freedoms = 0;  ///< of the particles that can move
  bool conserves_momentum = false;
  double total_mass = 0;

 private:
  void set_thermostat(StepParameters& parameters, double tau, std::uint64_t step) const;
  void set_piston(StepParameters& parameters, const Npt& npt, std::uint64_t step) const;

  const Model& model_;
  UnitFactors units_;
  PressureByAxes pressures_;
  double thermal_freedoms_ = 0, spin_freedoms_ = 0;  ///< of the thermostatted particles
  double least_piston_mass_ = 0, longest_cutoff_;
  std::uint64_t particle_key_, thermostat_key_, piston_key_, spin_key_;
};

}  // namespace forcelink
