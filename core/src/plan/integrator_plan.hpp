#pragma once

#include "plan/force_plan.hpp"
#include "plan/geometry.hpp"

namespace forcelink {

/// Throws an ArgumentError unless the integrator's settings make sense for this box.
void check_integrator(const Integrator& integrator, const Box& box, Precision precision);

/// Likewise.
void check_box_ramps(const std::array<std::optional<Ramp>, 3>& lengths, const Box& box, Precision precision);

inline Method method_of(const Integrator& integrator) {
  const auto method = static_cast<Method>(integrator.index());
  return method == Method::fire && std::get<Fire>(integrator).pressure ? Method::fire_with_box : method;
}

/// Turns a model's integrator and ramps into the StepParameters of each step.
class IntegratorPlan {
 public:
  /// Throws an InputError if the model's settings do not go together.
  IntegratorPlan(const Model& model, const ForcePlan& plan, double neighbor_distance, double total_mass);

  [[nodiscard]] StepParameters parameters(std::uint64_t step, const Geometry& geometry) const;

  StepVariant variant{};
  StepFacts facts{};  ///< but for those of the step and the geometry

 private:
  void count_freedoms(const Model& model, const ForcePlan& plan);

  Integrator settings_;
  std::array<std::optional<Ramp>, 3> box_ramps_;
  double longest_cutoff_;
  std::uint64_t particle_key_;
};

}  // namespace forcelink
