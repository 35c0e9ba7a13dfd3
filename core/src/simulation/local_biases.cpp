// The members of LocalSimulation for collective variables and the biases on them.

#include <fmt/format.h>

#include "plan/variable_plan.hpp"
#include "simulation/local_simulation.hpp"

namespace forcelink {

void LocalSimulation::add_variable(const std::string& name, const Variable& variable) {
  NamedVariable named{name, variable};
  std::optional<std::size_t> axis;
  if (const auto* center = std::get_if<Center>(&variable)) {
    named.sets = {find_set(center->set, "center")};
    axis = center->axis;
  } else if (const auto* distance = std::get_if<Distance>(&variable)) {
    named.sets = {find_set(distance->from, "distance"), find_set(distance->to, "distance")};
    axis = distance->axis;
  } else {
    named.sets = {find_set(std::get<ParticleSum>(variable).set, "of")};
  }
  if (axis && std::cmp_greater_equal(*axis, start().box.dimensions))
    throw ArgumentError("along", "the box has no such axis");
  Model tried = model_;
  tried.variables = {named};
  tried.biases.clear();
  static_cast<void>(VariablePlan(tried, {}, VariablePlan::Extent::all));
  model_.variables.push_back(std::move(named));  // which is no change of the forces
}

std::size_t LocalSimulation::add_bias(const std::string& energy, const Parameters& params) {
  Bias bias{energy};
  for (const auto& [name, value] : params) {
    const auto* const number = std::get_if<double>(&value.content);
    const auto* const ramp = std::get_if<Ramp>(&value.content);
    if (number == nullptr && ramp == nullptr)
      throw ArgumentError("params", fmt::format(R"(a bias takes a number or a ramp for "{}")", name));
    bias.params[name] = number != nullptr ? Ramp(*number) : *ramp;
  }
  Model tried = model_;
  tried.biases = {bias};
  static_cast<void>(VariablePlan(tried, {}, VariablePlan::Extent::biased));
  model_.biases.push_back(std::move(bias));
  note_change();
  return model_.biases.size() - 1;
}

void LocalSimulation::remove_bias(std::size_t number) {
  if (number >= model_.biases.size())
    throw InputError(
        fmt::format("there is no bias {}; there are {}, counted from 0", number, model_.biases.size()));
  model_.biases.erase(model_.biases.begin() + std::ptrdiff_t(number));
  note_change();
}

std::map<std::string, double> LocalSimulation::variables() { return engine().variables(); }

}  // namespace forcelink
