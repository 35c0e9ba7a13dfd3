#include "simulation/engine.hpp"

#include <forcelink/error.hpp>

#include "simulation/diagnosis.hpp"

namespace forcelink {

Engine::Engine(Model& model, Device& device)
    : model_(model),
      plan_(plan_forces(model.interactions, model.system.ids.size(), model.precision, model.seed)),
      geometry_(model.system.box, model.system.ids.size(), plan_.cutoffs(), model.skin),
      backend_(device.make_backend(plan_, geometry_)) {
  load();
}

void Engine::load() {
  backend_->load(model_.system);
  list_is_stale_ = true;
}

void Engine::advance(std::uint64_t steps) {
  while (steps > 0) {
    refresh_neighbors();
    const Advance done = backend_->advance(model_.clock, steps);
    model_.clock.step += done.steps;
    steps -= done.steps;
    list_is_stale_ = done.list_is_stale;
    throw_if_failed(done.culprit);
  }
}

Tally Engine::measure(std::span<Reading> readings) {
  refresh_neighbors();  // the next step would do so anyway, from the same positions
  const Measurement found = backend_->measure(model_.clock.now(), readings);
  throw_if_failed(found.culprit);
  return found.tally;
}

std::vector<Reading> Engine::read_particles() {
  refresh_neighbors();
  std::vector<Reading> readings(model_.system.ids.size());
  backend_->measure(model_.clock.now(), readings);
  return readings;
}

void Engine::refresh_neighbors() {
  if (list_is_stale_ && geometry_.has_pairs) backend_->rebuild_neighbors();
  list_is_stale_ = false;
}

void Engine::throw_if_failed(Culprit culprit) {
  if (!culprit) return;
  throw SimulationError(diagnose(*backend_, *culprit, model_.clock.now(), model_.system, model_.interactions,
                                 plan_, geometry_));
}

}  // namespace forcelink
