#include "config/ramp_config.hpp"

#include "config/json_values.hpp"

namespace forcelink {
namespace {

using Action = std::function<void(Ramp&)>;

void visit_ramps(Ramp& ramp, const Action& action) {
  if (ramp.from != ramp.to) action(ramp);
}

void visit_ramps(std::map<std::string, Ramp>& ramps, const Action& action) {
  for (auto& [name, ramp] : ramps) visit_ramps(ramp, action);
}

void visit_ramps(PerPair& matrix, const Action& action) {
  for (auto& [name, row] : matrix.by_name) visit_ramps(row, action);
  for (std::vector<Ramp>& row : matrix.rows) {
    for (Ramp& ramp : row) visit_ramps(ramp, action);
  }
}

}  // namespace

Ramp read_ramp(const JsonCursor& value) {
  if (value.is_number()) return value.number();
  if (!is_object(value)) value.fail_expected(R"(a number, or a ramp such as {"from": 1, "to": 2})");
  value.allow_keys({"from", "to", "steps"});
  const std::optional<JsonCursor> steps = value.find("steps");
  return {value.at("from").number(), value.at("to").number(), 0, steps ? steps->whole_number(1) : 0};
}

void for_each_ramp(Parameters& params, const Action& action) {
  for (auto& [name, value] : params) {
    if (auto* const ramp = std::get_if<Ramp>(&value.content)) visit_ramps(*ramp, action);
    if (auto* const per_type = std::get_if<PerType>(&value.content)) visit_ramps(per_type->values, action);
    if (auto* const matrix = std::get_if<PerPair>(&value.content)) visit_ramps(*matrix, action);
  }
}

void for_each_ramp(Driving& driving, const Action& action) {
  visit_ramps(driving.shear.rate, action);
  for (Thermostat& thermostat : driving.thermostats) visit_ramps(thermostat.temperature, action);
  for (Event& event : driving.events) for_each_ramp(event.params, action);
}

void for_each_ramp(Integrator& integrator, const Action& action) {
  std::visit(
      [&](auto& method) {
        if constexpr (requires { method.temperature; }) visit_ramps(method.temperature, action);
      },
      integrator);
  if (auto* const npt = std::get_if<Npt>(&integrator))
    std::visit([&](auto& pressure) { visit_ramps(pressure, action); }, npt->pressure);
  if (auto* const fire = std::get_if<Fire>(&integrator); fire != nullptr && fire->pressure)
    std::visit([&](auto& pressure) { visit_ramps(pressure, action); }, *fire->pressure);
}

}  // namespace forcelink
