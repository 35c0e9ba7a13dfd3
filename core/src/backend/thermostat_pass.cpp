#include "backend/thermostat_pass.hpp"

#include <cmath>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "integrators/nvt.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

std::vector<double> over_ranks(const Task& task, const std::vector<double>& own) {
  return task.domains ? task.domains->share().sum(own) : own;
}

/// What is left of the motion once the bins' means are taken out.
struct Thermal {
  std::vector<ThermalMeans> means;
  double twice_kinetic = 0, freedoms = 0;
};

Thermal thermal_part(const std::vector<double>& numbers) {
  Thermal all;
  for (std::size_t first = 0; first < numbers.size(); first += count_of_sums<ThermalSums>) {
    const auto sums = named_sums<ThermalSums>(&numbers[first]);
    const auto inverse_of = [](double mass) { return mass > 0 ? 1 / mass : 0; };
    const Triple<double> inverse{inverse_of(sums.mass.x), inverse_of(sums.mass.y), inverse_of(sums.mass.z)};
    all.means.push_back({sums.momentum * inverse, sums.noise * inverse});
    all.twice_kinetic += sums.twice_kinetic - dot(sums.momentum, all.means.back().velocity);
    all.freedoms += sums.freedoms - std::round(dot(sums.mass, inverse));
  }
  return all;
}

/// The factor on the thermal velocities that adds one step's heat to them. If there is none, only a step
/// fails, so that the state can still be read and changed.
double scale_for_heat(const Thermostat& settings, double twice_kinetic, const Instant& now, bool is_step) {
  const double squared = 1 + 2 * settings.power * now.dt / twice_kinetic;
  if (squared > 0 && squared < 2) return std::sqrt(squared);
  if (!is_step || settings.power == 0) return 1;
  throw SimulationError(fmt::format(
      "step {}: {} would change the thermal energy of its particles, {:.3g}, by all of that in one step. "
      "Lower its power, or give it more particles or a temperature to start from",
      now.step, settings.counter, twice_kinetic / 2));
}

}  // namespace

void ThermostatPass::follow(const DrivingPlan& plan, ParticleStore& particles) {
  const auto keep = [&]<class T>(std::shared_ptr<void>& memory, const std::vector<T>& values) {
    return values.empty() ? nullptr
                          : static_cast<const T*>(particles.keep(memory, std::as_bytes(std::span(values))));
  };
  const double* const free_shares = keep(free_shares_, plan.free_shares);
  each_.resize(plan.thermostats.size());
  for (std::size_t k = 0; k < each_.size(); ++k) {
    const auto& [settings, axes, noise_key] = plan.thermostats[k];
    const auto [x, y, z] = settings.profile.value_or(std::array{1U, 1U, 1U});
    const auto corner = [&region = settings.region](std::size_t which, double unbounded) {
      return region ? as_triple(region->at(which)) : Triple<double>{unbounded, unbounded, unbounded};
    };
    each_[k].step = {.axes = keep(each_[k].axes, axes),
                     .free_shares = free_shares,
                     .low = corner(0, -HUGE_VAL),
                     .high = corner(1, HUGE_VAL),
                     .bins = {x, y, z},
                     .noise_key = noise_key};
  }
}

void ThermostatPass::run(const Task& task, const IntegratorState& state, const Instant& now,
                         ParticleStore& particles, bool is_step) {
  const Box box = stretched(task.geometry->box, state.stretch);
  const UnitFactors& units = task.integrator->facts.units;
  for (std::size_t k = 0; k < each_.size(); ++k) {
    const Thermostat& settings = task.plan->driving.thermostats[k].settings;
    ThermostatStep& step = each_[k].step;
    step.place = task.geometry->metric<double>().stretched(state.stretch).place;
    step.box_origin = as_triple(box.origin);
    step.to_bins = inverse_edges(box).with_rows_times(step.bins.as<double>());
    step.step = now.step;
    if (box.dimensions == 2) step.low.z = -HUGE_VAL, step.high.z = HUGE_VAL;

    // This noise gives the right temperature to the positions, and to the velocities that are reported.
    const double thermal_energy = units.boltzmann * settings.temperature.at(now.step);
    const bool is_langevin = settings.kind == Thermostat::Kind::langevin;
    double loss = -std::expm1(-now.dt / settings.time);
    step.noise = is_langevin ? std::sqrt(2 * loss * thermal_energy * units.inertia) / now.dt : 0;
    // After a restart the velocities have had half of this step's kick, and the rest must be as large.
    if (const double rest = 1 / (1 - loss / 2); is_langevin && now.lag == 0) step.noise *= rest, loss *= rest;
    if (settings.profile) {
      const Thermal thermal = thermal_part(over_ranks(task, particles.add_up(step)));
      step.means = static_cast<const ThermalMeans*>(
          particles.keep(each_[k].means, std::as_bytes(std::span(thermal.means))));
      const double twice_kinetic = thermal.freedoms < 0.5 ? 0 : thermal.twice_kinetic * units.inertia;
      if (settings.kind == Thermostat::Kind::heat) {
        loss = 1 - scale_for_heat(settings, twice_kinetic, now, is_step);
      } else if (!is_langevin) {
        const integrators::Nvt::Thermostat rescaling{
            1 - loss, normal_noise<double>(step.noise_key, now.step, 0).x,
            integrators::chi_squared(thermal.freedoms - 1, step.noise_key, now.step)};
        loss = thermal.freedoms < 0.5 ? 0 : 1 - rescaling.scale(thermal_energy, twice_kinetic);
      }
    }
    step.friction = loss * units.inertia / now.dt;
    particles.add_to_force_buffer(step);
  }
}

std::vector<double> ThermostatPass::heats(const Task& task, double duration, ParticleStore& particles) const {
  std::vector<double> own;
  for (const Running& running : each_) own.push_back(particles.power_of(running.step) * duration);
  return own.empty() ? own : over_ranks(task, own);
}

}  // namespace forcelink
