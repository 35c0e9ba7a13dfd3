#include "plan/integrator_plan.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include <numbers>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/arguments.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"
#include "system/checked_system.hpp"

namespace forcelink {
namespace {

/// To a ladder whose rungs are no round numbers. So the last bits of the positions do not decide it, and
/// restarts stay exact.
double rounded_up(double moment) {
  return std::exp2(std::ceil(std::log2(moment / std::numbers::e))) * std::numbers::e;
}

}  // namespace

void check_integrator(const Integrator& integrator, const Box& box, Precision precision) {
  const auto check = [&](const auto& settings) {
    check_positive("dt", settings.dt);
    if (!fits(settings.dt / 2, precision))
      throw ArgumentError("dt", fmt::format("{} {}", settings.dt, beyond_precision));
    integrators::check(settings, box);
  };
  std::visit(check, integrator);
}

void check_box_ramps(const std::array<std::optional<Ramp>, 3>& lengths, const Box& box, Precision precision) {
  Vector first{1, 1, 1}, last{1, 1, 1};  // stretches
  for (int k = 0; k < 3; ++k) {
    const std::optional<Ramp>& ramp = lengths[k];
    if (!ramp) continue;
    check_ramp("box", *ramp);
    if (k == box.dimensions) throw ArgumentError("box", "in two dimensions it has no length along z");
    if (!(box.edges[k][k] > 0))
      throw ArgumentError(
          "box", fmt::format("edge {} does not point along +{}, so it has no length there to ramp", k + 1,
                             "xyz"[k]));
    check_positive("box", std::min(ramp->from, ramp->to));
    first[k] = ramp->from / box.edges[k][k];
    last[k] = ramp->to / box.edges[k][k];
  }
  for (const Vector& stretch : {first, last}) {
    if (const auto fault = fault_of_box(stretched(box, {as_triple(stretch)}), precision))
      throw ArgumentError("box", *fault);
  }
}

IntegratorPlan::IntegratorPlan(const Model& model, const ForcePlan& plan, double neighbor_distance,
                               double total_mass)
    : settings_(model.integrator),
      box_ramps_(model.box_ramps),
      longest_cutoff_(std::ranges::max(plan.cutoffs)),
      particle_key_(stream_key(model.noise_seed(), Purpose::particle_noise)) {
  const Box& box = model.system->box;
  for (std::size_t k = 0; k < 3; ++k) {
    if (box_ramps_.at(k) && integrators::has_pressure_along(k, settings_, box))
      throw InputError(fmt::format("the box cannot follow both a ramp and a pressure along {}", "xyz"[k]));
  }
  if (model.moves_box() && plan.groups->clusters.has_frozen_body)
    throw InputError(
        "frozen particles follow the box, which would deform a rigid body; take the frozen ones out of "
        "\"rigid\"");
  const Method method = method_of(settings_);
  const MethodTraits traits = traits_of(method);
  for (const Term& term : plan.terms) {
    if (!traits.has_inertia && !traits.is_minimizer && term.reads_motion())
      throw InputError(
          fmt::format("{} reads velocities, and {} particles have none", term.force->title(), traits.name));
  }

  const auto has = [&](Role role) { return std::ranges::count(plan.roles, role) > 0; };
  // A thermostat that rescales some velocities and not others changes the total momentum.
  const bool rescales = traits.has_state && traits.has_inertia;
  variant = {.method = method,
             .moves_box = model.moves_box(),
             .moves_tilts = integrators::moves_tilts(settings_),
             .is_sheared = plan.driving.shear != nullptr,
             .is_guided = !plan.driving.guides.empty(),
             .conserves_momentum = plan.conserves_momentum() && !has(Role::frozen) && !traits.is_stochastic &&
                                   !(rescales && has(Role::unthermostatted)),
             .has_roles = has(Role::frozen) || has(Role::unthermostatted),
             .flat = box.dimensions == 2,
             .has_force_buffer = plan.has_host_forces(),
             .is_held = model.is_held(),
             .columns = plan.columns.layout};
  facts = {.noise_seed = model.noise_seed(),
           .units = factors_of(model.system->units),
           .particle_count = double(plan.particle_count),
           .total_mass = total_mass,
           .neighbor_distance =
               longest_cutoff_ > 0 ? std::min(neighbor_distance, longest_cutoff_) : neighbor_distance,
           .is_stiff = plan.has(Scope::pair) || plan.has(Scope::bond) || variant.has_force_buffer,
           .held_moment = rounded_up(plan.groups->clusters.second_moment)};
  count_freedoms(model, plan);
}

void IntegratorPlan::count_freedoms(const Model& model, const ForcePlan& plan) {
  using ByRole = std::vector<double>;
  const auto thermostatted = [](const ByRole& counts) { return counts[std::size_t(Role::thermostatted)]; };
  const auto moving = [&](const ByRole& counts) {
    return thermostatted(counts) + counts[std::size_t(Role::unthermostatted)];
  };

  ByRole particles(3);
  for (std::size_t c = 0; c < plan.class_count; ++c)
    particles[std::size_t(plan.roles[c])] += static_cast<double>(plan.classes->sizes[c]);
  const double fixed = variant.conserves_momentum ? 1 : 0;
  ByRole held(plan.groups->clusters.freedoms_held.begin(), plan.groups->clusters.freedoms_held.end());
  for (std::size_t c = 0; c < plan.driving.guides.size(); ++c) {
    const Triple<float>& driven = plan.driving.guides[c].driven;
    held[std::size_t(plan.roles[c])] +=
        double(plan.classes->sizes[c]) * (driven.x + driven.y + (variant.flat ? 0 : driven.z));
  }
  facts.freedoms = model.system->box.dimensions * (moving(particles) - fixed) - moving(held);
  facts.thermal_freedoms =
      model.system->box.dimensions * (thermostatted(particles) - fixed) - thermostatted(held);
  if (!variant.columns.rotates()) return;

  ByRole axes(3);
  for (const char* name : std::span(inertia_names).subspan(variant.flat ? 2 : 0)) {
    const std::vector<double> moments = values_of(*model.system, name);
    for (std::size_t i = 0; i < moments.size(); ++i)
      axes[std::size_t(plan.roles[plan.class_of(i)])] +=
          moments[i] > 0 && !plan.is_immovable(plan.class_of(i)) ? 1 : 0;
  }
  axes = model.share.sum(axes);
  facts.freedoms += moving(axes);
  facts.spin_freedoms = thermostatted(axes);
}

StepParameters IntegratorPlan::parameters(std::uint64_t step, const Geometry& geometry) const {
  StepParameters parameters{
      .inertia = facts.units.inertia,
      .inverse_inertia = 1 / facts.units.inertia,
      .noise_key = particle_key_,
      .box = {.least_stretch = geometry.least_stretch, .most_stretch = geometry.most_stretch}};
  StepFacts now = facts;
  now.step = step;
  now.box = geometry.box;
  now.spacing = geometry.spacing;
  now.longest_move = geometry.longest_move;
  std::visit([&](const auto& settings) { integrators::fill(parameters, settings, now); }, settings_);
  if (!variant.moves_box) return parameters;

  Vector stretch{};
  for (std::size_t k = 0; k < 3; ++k) {
    if (const std::optional<Ramp>& ramp = box_ramps_[k])
      stretch[k] = ramp->at(step + 1) / geometry.box.edges[k][k];
  }
  parameters.box.next_stretch = as_triple(stretch);
  return parameters;
}

}  // namespace forcelink
