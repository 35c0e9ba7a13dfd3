// The members of LocalSimulation that read the particles, and change nothing.

#include <algorithm>

#include "engine/observation.hpp"
#include "engine/slices.hpp"
#include "inspect/inspection.hpp"
#include "inspect/warnings.hpp"
#include "simulation/local_simulation.hpp"

namespace forcelink {

void LocalSimulation::warn_of_ranges() {
  if (std::exchange(has_warned_of_range_, true)) return;
  for (const std::string& warning :
       warnings_about_ranges(model_, engine().plan(), engine().read_columns().attributes))
    warn(warning);
}

Observables LocalSimulation::observe() {
  review();
  const Tally tally = engine().measure().tally;
  if (tally.out_of_range > 0) warn_of_ranges();
  return observables_from(tally, model_.clock, engine().box(), engine().integrator());
}

std::vector<double> LocalSimulation::energies() {
  std::vector<double> energies;
  std::vector<double> of_external_forces;
  while (energies.size() < model_.interactions.size() ||
         of_external_forces.size() < model_.external_forces.size() + model_.biases.size()) {
    const Measurement found = engine().measure({.first_part = static_cast<std::int32_t>(energies.size())});
    energies.insert(energies.end(), std::begin(found.tally.parts), std::end(found.tally.parts));
    of_external_forces = found.external_energies;
  }
  energies.resize(model_.interactions.size());
  energies.insert(energies.end(), of_external_forces.begin(), of_external_forces.end());
  return energies;
}

std::vector<Vector> LocalSimulation::forces() {
  const Readings readings = engine().measure({.readings = true}).readings;
  std::vector<Vector> forces;
  forces.reserve(start().ids.size());
  for (const Reading& reading : readings.get()) forces.push_back(as_vector(reading.force));
  return gather(std::move(forces), share());
}

std::vector<Vector> LocalSimulation::torques() {
  engine().measure();
  return gather(engine().read_columns().torques, share());
}

System LocalSimulation::current() {
  if (!engine_) return start();
  if (model_.clock.is_at_start()) return engine_->stored_state();
  System slice = with_measured_columns(std::async(std::launch::deferred, state_from, model_.system, box(),
                                                  engine_->read_particles()))
                     .get();
  add_flow(slice, -shear_rate());
  return slice;
}

std::future<System> LocalSimulation::slice_later() {
  const auto changes_attributes = [](const Interaction& entry) {
    return entry.force->has_early_pass() || needs_rotation(*entry.force);
  };
  const bool needs_forces = std::ranges::any_of(model_.interactions, changes_attributes);
  if (needs_forces || model_.is_held() || is_guided(model_)) engine();
  if (!model_.clock.is_at_start())
    return with_measured_columns(
        std::async(std::launch::deferred, state_from, model_.system, box(), engine_->read_particles()));

  const bool is_on_host = !engine_ || engine_->on_host().all();
  std::future<System> slice =
      starting_state(is_on_host ? model_.system : std::make_shared<System>(engine_->stored_state()), model_);
  if (!needs_forces) return slice;
  engine_->read_particles();
  return with_measured_columns(std::move(slice));
}

std::future<System> LocalSimulation::with_measured_columns(std::future<System> slice) {
  return std::async(std::launch::deferred,
                    [slice = std::move(slice), changed = engine_->read_columns().attributes]() mutable {
                      System system = slice.get();
                      changed.merge(system.attributes);
                      system.attributes = std::move(changed);
                      return system;
                    });
}

std::future<System> LocalSimulation::state_later() {
  if (!share().are_several()) return slice_later();
  std::promise<System> whole;  // only this thread may talk to the other ranks
  whole.set_value(gather(slice_later().get(), share()));
  return whole.get_future();
}

DeviceState LocalSimulation::state_on_device() {
  static_assert(sizeof(Reading) % sizeof(double) == 0);
  require_one_rank("the state on the device");
  const std::shared_ptr<const Reading> rows = engine().measure({.readings = true, .in_place = true}).in_place;
  return {&rows->position.x, &rows->velocity.x,
          &rows->force.x,    sizeof(Reading) / sizeof(double),
          device_.gpu(),     rows};
}

CheckReport LocalSimulation::check() {
  require_one_rank("a check");
  Model now = model_;
  now.system = std::make_shared<System>(slice_later().get());
  now.clock.restart();
  now.external_forces.clear();
  now.biases.clear();
  now.driving = {};
  for (Interaction& wall : now.interactions) {  // its potential is the same at a plane that stays where it is
    if (wall.scope != Scope::wall || (wall.surface.is_smooth() && !wall.motion)) continue;
    const double lowest = std::ranges::min(now.system->positions)[0] -
                          wall.longest_cutoff(wall.parts[0], *now.system, share()) / 4;
    wall.surface = {Surface::Shape::plane, {lowest, 0, 0}, {1, 0, 0}, 0, 1};
    wall.mesh = nullptr, wall.motion = nullptr;
  }
  for (const std::string& warning : warnings_about(now, ForcePlan(now))) warn(warning);
  return check_interactions(now, device_, registry_);
}

ExportedKernel LocalSimulation::export_kernel(std::size_t index) {
  return export_interaction(interaction(index), model_, registry_);
}

}  // namespace forcelink
