#include "config/bias_config.hpp"

#include "config/force_config.hpp"
#include "config/json_values.hpp"

namespace forcelink {

std::size_t BiasConfig::add_to(Simulation& simulation, const Span& stage) const {
  return place.blame([&] { return simulation.add_bias(energy, scheduled(params, stage)); });
}

VariableConfig read_variable(const std::string& name, const JsonCursor& entry) {
  entry.allow_keys({"center", "distance", "sum", "mean", "along", "of"});
  const std::string key = entry.one_of_keys({"center", "distance", "sum", "mean"});
  const JsonCursor value = entry.at(key);
  if (key == "sum" || key == "mean") {
    entry.allow_keys({key, "of"});
    const std::optional<JsonCursor> set = entry.find("of");
    return {name, ParticleSum{value.string(), set ? set->name() : "all", key == "mean"}, entry.place()};
  }
  entry.allow_keys({key, "along"});
  const auto axis = [&] { return read_choice(entry.at("along"), "axis", {"x", "y", "z"}); };
  if (key == "center") return {name, Center{value.name(), axis()}, entry.place()};
  value.expect_size(2);
  return {name,
          Distance{value.at(0).name(), value.at(1).name(),
                   entry.find("along") ? std::optional(axis()) : std::nullopt},
          entry.place()};
}

BiasConfig read_bias(const JsonCursor& entry) {
  entry.allow_keys({"energy_formula", "params"});
  const std::optional<JsonCursor> params = entry.find("params");
  return {entry.at("energy_formula").string(), params ? read_params(*params, {}) : Parameters(),
          entry.place()};
}

std::vector<BiasConfig> read_biases(const JsonCursor& owner) {
  const std::optional<JsonCursor> entries = owner.find("biases");
  return entries ? entries->map(read_bias) : std::vector<BiasConfig>();
}

}  // namespace forcelink
