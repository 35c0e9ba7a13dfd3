#include "plan/driving_plan.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "model/walls.hpp"
#include "plan/force_plan.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"

namespace forcelink {

DrivingPlan::DrivingPlan(const Model& model, ForcePlan& plan)
    : shear(model.driving.shear), has_events(!model.driving.events.empty()) {
  guides.resize(plan.class_count);
  add_walls(model, plan);
  add_guides(model, plan);
  add_thermostats(model, plan);
  const auto changes_mass = [](const auto& event) {
    const auto& rule = event.settings.divide;
    return event.settings.removes ||
           (rule && (rule->assign.contains("mass") || !rule->scale.contains("mass") ||
                     rule->scale.at("mass") != 0.5));
  };
  conserves_momentum = conserves_momentum && guides.empty() && model.driving.sources.empty() &&
                       std::ranges::none_of(model.driving.events, changes_mass);
  if (!shear) return;
  if (integrators::moves_tilts(model.integrator))
    throw InputError("the tilts cannot follow both a shear and a pressure");
  for (const Term& term : plan.terms) {
    if (term.neighborhood_table && term.reads_motion())
      throw InputError(term.force->title() +
                       " reads the velocities of a neighbourhood, which it cannot under shear");
  }
}

std::int32_t DrivingPlan::pose_for(const std::shared_ptr<const RigidMotion>& motion) {
  if (!motion) return no_pose;
  motions.push_back(motion);
  return std::int32_t(motions.size() - 1);
}

void DrivingPlan::add_reflector(const Reflector& reflector, const ParticleSet& set, const ForcePlan& plan) {
  if (reflectors.size() == Driving::max_entries)
    throw InputError(
        fmt::format("there can be {} reflecting walls, counting cones and meshes under brownian or fire",
                    Driving::max_entries));
  for (const std::size_t c : plan.classes->of_set.at(&set)) guides[c].reflectors |= 1U << reflectors.size();
  reflectors.push_back(reflector);
}

void DrivingPlan::add_walls(const Model& model, ForcePlan& plan) {
  for (Term& term : plan.terms) {
    for (std::size_t wall = 0; wall < term.surfaces.size(); ++wall) {
      std::int32_t index = Term::none;
      double range = 0;
      for (std::size_t cell = wall * plan.class_count; cell < (wall + 1) * plan.class_count; ++cell) {
        index = std::max(index, term.interactions[term.place_of(cell)]);
        range = std::max(range, term.bounds[term.place_of(cell)]);
      }
      const Interaction& interaction = model.interactions.at(index);
      term.surfaces[wall].pose = pose_for(interaction.motion);
      if (interaction.mesh) {
        term.surfaces[wall].grid = std::int32_t(meshes.size());
        // A cutoff that follows the sizes is half as long at a wall, which has none.
        meshes.push_back(interaction.mesh->index(term.reach == Reach::scaled ? range / 2 : range));
      }
      if (interaction.surface.is_shell() && !model.clock.now().has_inertia)
        add_reflector({term.surfaces[wall], false}, *interaction.first, plan);
    }
  }
}

void DrivingPlan::add_guides(const Model& model, const ForcePlan& plan) {
  const Classes& classes = *plan.classes;
  const CheckedDriving& driving = model.driving;
  for (std::size_t c = 0; c < guides.size(); ++c) {
    const auto is_masked = [&](std::size_t axis) {
      return classes.lacks.contains(move_mask_names.at(axis)) &&
             classes.lacks.at(move_mask_names.at(axis))[c];
    };
    const bool is_flat = model.system->box.dimensions == 2;
    guides[c].driven =
        Triple<bool>{is_masked(0), is_masked(1), is_flat ? is_masked(0) && is_masked(1) : is_masked(2)}
            .as<float>();
  }
  for (std::size_t k = 0; k < driving.movements.size(); ++k) {
    const auto& [set, motion] = driving.movements[k];
    const std::int32_t pose = pose_for(motion);
    for (const std::size_t c : classes.of_set.at(set.get())) {
      if (guides[c].pose != no_pose || plan.roles[c] == Role::frozen)
        throw InputError(
            fmt::format("movements[{}]: some of its particles are frozen, or follow an earlier movement", k));
      guides[c] = {Triple<float>{1, 1, 1} - guides[c].free() * (Triple<float>{1, 1, 1} - motion->driven()),
                   pose, guides[c].reflectors};
    }
  }
  for (const auto& [wall, no_slip] : driving.reflecting_walls) {
    Surface surface = wall.surface;
    surface.pose = pose_for(wall.motion);
    add_reflector({surface, no_slip}, *wall.first, plan);
  }

  for (std::size_t c = 0; c < guides.size(); ++c) {
    if (plan.roles[c] == Role::frozen) guides[c] = {};
  }
  const auto acts = [](const Guide& guide) {
    return dot(guide.driven, guide.driven) > 0 || guide.reflectors != 0;
  };
  if (std::ranges::none_of(guides, acts)) return guides.clear();
  const std::vector<double>& lost = plan.groups->clusters.freedoms_lost;
  bool is_held = false;
  for (std::size_t i = 0; !lost.empty() && i < model.system->ids.size(); ++i)
    is_held = is_held || (lost[model.share.first_ordinal() + i] > 0 && acts(guides[plan.class_of(i)]));
  if (model.share.any(is_held))
    throw InputError(
        "a particle that a constraint or a rigid body holds cannot also follow a movement or a move_mask, "
        R"(or be reflected, or meet a cone or a mesh under brownian or fire; use "frozen", or another wall)");
}

void DrivingPlan::add_thermostats(const Model& model, const ForcePlan& plan) {
  const MethodTraits traits = traits_of(model.clock.method);
  if (model.driving.thermostats.empty() || traits.is_minimizer || model.clock.dt == 0) return;
  if (!traits.has_inertia)
    throw InputError(fmt::format("thermostats act on velocities, and {} particles have none", traits.name));
  const int dimensions = model.system->box.dimensions;
  for (const auto& [set, settings] : model.driving.thermostats) {
    ThermostatPlan one{
        settings, std::vector<Triple<float>>(plan.class_count),
        stream_key(model.noise_seed(), Purpose::thermostat_noise, std::uint32_t(thermostats.size()))};
    const auto axes =
        Triple<bool>{settings.axes[0], settings.axes[1], settings.axes[2] && dimensions == 3}.as<float>();
    for (const std::size_t c : plan.classes->of_set.at(set.get())) {
      if (plan.roles[c] != Role::frozen) one.axes[c] = guides.empty() ? axes : axes * guides[c].free();
    }
    if (settings.kind != Thermostat::Kind::langevin && !settings.profile) one.settings.profile = {1, 1, 1};
    conserves_momentum = conserves_momentum && one.settings.profile;
    thermostats.push_back(std::move(one));
  }
  for (const double lost : plan.groups->clusters.freedoms_lost) free_shares.push_back(1 - lost / dimensions);
}

bool is_guided(const Model& model) {
  return !model.driving.movements.empty() || !model.driving.reflecting_walls.empty() ||
         std::ranges::any_of(move_mask_names,
                             [&](const char* name) { return model.system->attributes.contains(name); });
}

System under_way(const Model& model) {
  System system = *model.system;
  const Instant now = model.clock.now();
  for (std::size_t k = 0; k < 3; ++k) {
    const std::vector<double> mask = values_of(system, move_mask_names.at(k));
    for (std::size_t i = 0; i < mask.size(); ++i) system.velocities[i][k] *= mask[i] != 0 ? 1 : 0;
  }
  for (const auto& [set, motion] : model.driving.movements) {
    const Pose pose = motion->pose(now);
    const Triple<double> driven = motion->driven().as<double>();
    for (std::size_t i = 0; i < system.ids.size(); ++i) {
      if (!set->members[i]) continue;
      const Triple<double> wanted =
          pose.velocity_at(as_triple(system.box.unwrapped(system.positions[i], system.images[i])));
      system.velocities[i] =
          as_vector(as_triple(system.velocities[i]) * (Triple<double>{1, 1, 1} - driven) + wanted * driven);
    }
  }
  for (std::size_t k = 0; k < model.driving.reflecting_walls.size(); ++k) {
    const Interaction& wall = model.driving.reflecting_walls[k].wall;
    const double rounding = 1e-7 * total_edge_length(system.box);
    const PlacedWall placed(wall, system.box, now, rounding);
    std::int64_t behind = INT64_MAX;
    for (std::size_t i = 0; i < system.ids.size() && behind == INT64_MAX; ++i) {
      if (wall.first->members[i] && !is_in_any(model.frozen, i) &&
          placed.gap(system.positions[i]) < -rounding)
        behind = system.ids[i];
    }
    if (behind = model.share.min(behind); behind != INT64_MAX)
      throw InputError(fmt::format("reflecting_walls[{}]: particle {} is behind it", k, behind));
  }
  return system;
}

}  // namespace forcelink
