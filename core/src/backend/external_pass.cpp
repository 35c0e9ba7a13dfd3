#include "backend/external_pass.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "backend/external_pairs.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

/// What is wrong with a result, apart from the numbers of its forces.
std::optional<std::string> fault_of_result(const ExternalResult& result, const ExternalFrame& frame) {
  const ForceArray& forces = result.forces;
  if (result.is_by_separation && frame.pairs.indices == nullptr)
    return "gives derivatives by separation, and has no cutoff";
  if (result.is_by_separation && result.virial)
    return "gives a virial, which follows from its derivatives by separation";
  if (result.is_by_separation &&
      (forces.particle_count != frame.pairs.count || (forces.data == nullptr && frame.pairs.count > 0)))
    return fmt::format("gives derivatives for {} pairs, and there are {}", forces.particle_count,
                       frame.pairs.count);
  if (!result.is_by_separation && (forces.particle_count != frame.particle_count || forces.data == nullptr))
    return fmt::format("gives forces for {} particles, and there are {}",
                       forces.data != nullptr ? forces.particle_count : 0, frame.particle_count);
  if (forces.is_on_gpu && !frame.gpu) return "gives forces on a GPU, and the simulation is on the CPU";
  if (!std::isfinite(result.energy))
    return fmt::format("gives the energy {}, which is not finite", result.energy);
  if (result.virial && !std::ranges::all_of(*result.virial, [](double x) { return std::isfinite(x); }))
    return "gives a virial that is not finite";
  return {};
}

}  // namespace

ExternalFrame frame_of(const Task& task, const IntegratorState& state, ParticleStore& particles) {
  ExternalFrame frame = particles.locate(task.geometry->metric<double>().stretched(state.stretch).place,
                                         task.integrator->variant.flat);
  frame.box = stretched(task.geometry->box, state.stretch);
  return frame;
}

MemberFrame frame_of(const VariablePlan& plan, const Task& task, const IntegratorState& state,
                     const Instant& now, ParticleStore& particles) {
  MemberFrame frame{.box = stretched(task.geometry->box, state.stretch), .step = now.step, .time = now.time};
  if (plan.ordinals().empty()) return frame;
  const std::vector<Whereabouts> own =
      particles.locate(task.geometry->metric<double>().stretched(state.stretch).place, plan.ordinals());
  const Matrix<double> steps = edges(with_depth(frame.box));
  const Triple<double> in_space{1, 1, task.integrator->variant.flat ? 0.0 : 1.0};
  for (const auto& [position, image] :
       plan.ranks().combine(own, [](const Whereabouts&a, const Whereabouts&b) {
         return Whereabouts{a.position + b.position, a.image + b.image};
       })) {
    frame.positions.push_back(position * in_space);
    frame.unwrapped.push_back((position + steps.times(image)) * in_space);
  }
  return frame;
}

void ExternalPass::run(const Task& task, const IntegratorState& state, const Instant& now,
                       ParticleStore& particles, bool tolerant) {
  const bool may_fail = tolerant && failed_step_ == now.step;
  const std::size_t externals = task.plan->external_forces.size();
  std::vector<bool> has_failed(externals + (task.plan->biases ? 1 : 0));
  if (has_failed.empty()) {  // the buffer is for thermostats alone
    energies_.clear(), virial_ = {};
    particles.clear_force_buffer();
  }
  // A force that fails may have added to the buffer already, so the others start again without it.
  for (std::size_t k = 0; k < has_failed.size();) {
    if (k == 0) {
      energies_.assign(externals + (task.plan->biases ? task.plan->biases->bias_count() : 0), 0);
      virial_ = {};
      particles.clear_force_buffer();
    }
    try {
      if (!has_failed[k])
        k < externals ? add_force(k, task, state, now, particles) : add_biases(task, state, now, particles);
      ++k;
    } catch (...) {
      failed_step_ = now.step;
      if (!may_fail) throw;
      has_failed[std::exchange(k, 0)] = true;
    }
  }
}

void ExternalPass::add_force(std::size_t k, const Task& task, const IntegratorState& state,
                             const Instant& now, ParticleStore& particles) {
  // Each gets a copy of its own, since not every array library lets it be read-only.
  ExternalFrame frame = frame_of(task, state, particles);
  frame.step = now.step;
  frame.time = now.time;
  frame.given = task.system();
  const auto fail = [&](const std::string& fault) {
    throw SimulationError(fmt::format("step {}: external force {} {}", now.step, k, fault));
  };
  const External& external = *task.plan->external_forces[k];
  std::optional<ExternalPairs> pairs;
  try {
    if (external.cutoff) pairs.emplace(*task.analysis, frame, *external.cutoff);
  } catch (const InputError& error) {
    fail(fmt::format("cannot have its pairs: {}", error.what()));
  }
  ExternalResult result = external.force(frame);
  if (const auto fault = fault_of_result(result, frame)) fail(*fault);
  if (pairs) particles.wait_for_caller();
  if (pairs && result.is_by_separation) pairs->take_gradients(result, frame);
  if (const std::uint32_t culprit = particles.add_to_force_buffer(result.forces); culprit != absent)
    fail(fmt::format("gives particle {} a force that is not finite", frame.given->ids.at(culprit)));
  const auto [xx, yy, zz, xy, xz, yz] = result.virial.value_or(std::array<double, 6>{});
  const double has_z = task.integrator->variant.flat ? 0 : 1;
  energies_[k] = result.energy;
  virial_ = {virial_.diagonal + Triple<double>{xx, yy, has_z * zz},
             virial_.off_diagonal + Triple<double>{xy, has_z * xz, has_z * yz}};
}

void ExternalPass::add_biases(const Task& task, const IntegratorState& state, const Instant& now,
                              ParticleStore& particles) {
  const VariablePlan& plan = *task.plan->biases;
  const BiasForces result = plan.forces(frame_of(plan, task, state, now, particles));
  particles.add_to_force_buffer(plan.ordinals(), result.forces);
  std::ranges::copy_backward(result.energies, energies_.end());
  virial_.add(result.virial, 1);
}

Share ExternalPass::share_of_each(std::uint64_t particle_count) const {
  const double part = 1 / double(particle_count);
  return {std::accumulate(energies_.begin(), energies_.end(), 0.0) * part,
          {virial_.diagonal * part, virial_.off_diagonal * part}};
}

void ExternalPass::add_to(Measurement& measurement) const {
  measurement.external_energies = energies_;
  for (const double energy : energies_) measurement.tally.potential_energy += energy;
  measurement.tally.virial.diagonal += virial_.diagonal;
  measurement.tally.virial.off_diagonal += virial_.off_diagonal;
}

}  // namespace forcelink
