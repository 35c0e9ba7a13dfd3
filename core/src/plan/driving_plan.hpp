// A model's driving and its walls' movements, by the classes of a plan.
#pragma once

#include <memory>
#include <vector>

#include "model/model.hpp"
#include "model/wall_mesh.hpp"

namespace forcelink {

class ForcePlan;

struct ThermostatPlan {
  Thermostat settings;
  std::vector<Triple<float>> axes;  ///< as in ThermostatStep
  std::uint64_t noise_key;
};

struct DrivingPlan {
  DrivingPlan() = default;
  /// Gives the plan's surfaces their poses and grids. Throws an InputError for what does not go together.
  DrivingPlan(const Model& model, ForcePlan& plan);

  [[nodiscard]] bool is_empty() const {
    return !shear && motions.empty() && meshes.empty() && guides.empty() && thermostats.empty() &&
           !has_events;
  }

  std::shared_ptr<const ShearFlow> shear;
  std::vector<std::shared_ptr<const RigidMotion>> motions;   ///< by pose
  std::vector<std::shared_ptr<const TriangleIndex>> meshes;  ///< by grid
  std::vector<Guide> guides;                                 ///< by class; empty if none is guided
  std::vector<Reflector> reflectors;
  std::vector<ThermostatPlan> thermostats;
  std::vector<double> free_shares;  ///< as in ThermostatStep
  bool has_events = false, conserves_momentum = true;

 private:
  std::int32_t pose_for(const std::shared_ptr<const RigidMotion>& motion);
  void add_reflector(const Reflector& reflector, const ParticleSet& set, const ForcePlan& plan);
  void add_walls(const Model& model, ForcePlan& plan);
  void add_guides(const Model& model, const ForcePlan& plan);
  void add_thermostats(const Model& model, const ForcePlan& plan);
};

/// Whether any motion is prescribed, or any wall reflects.
bool is_guided(const Model& model);

/// The model's slice, with the velocities that are prescribed at its clock's time. Throws an InputError if a
/// particle is behind a reflecting wall.
System under_way(const Model& model);

}  // namespace forcelink
