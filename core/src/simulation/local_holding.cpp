// The members of LocalSimulation for constraints and rigid bodies.
#include <fmt/format.h>

#include "plan/projection.hpp"
#include "simulation/local_simulation.hpp"

namespace forcelink {

void LocalSimulation::set_constraints(const std::vector<Constraint>& constraints) {
  hold([&](Model& model) { model.constraints = constraints; });
}

void LocalSimulation::set_rigid(const std::vector<std::string>& sets) {
  std::vector<SetPointer> found;
  for (const std::string& name : sets) {
    if (const SetPointer set = find_set(name, "rigid"); std::ranges::count(found, set) == 0)
      found.push_back(set);
  }
  hold([&](Model& model) { model.rigid = found; });
}

void LocalSimulation::hold(const std::function<void(Model&)>& change) {
  Model tried = model_;
  change(tried);
  tried.system = std::make_shared<System>(current());
  static_cast<void>(projected(tried));
  drop_engine();
  change(model_);
  note_change(Change::groups);
}

void LocalSimulation::put_on_constraints() {
  auto [slice, strain] = projected(model_);
  if (strain > 0.25)
    warn(fmt::format(
        "the particles were put on their constraints, which changed a distance by {:.0f}% of its held length",
        100 * strain));
  model_.system = std::make_shared<System>(std::move(slice));
}

}  // namespace forcelink
