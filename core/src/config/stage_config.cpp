#include "config/stage_config.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>

#include <fmt/format.h>

#include "config/json_values.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// Each length grows by its rate times its first value.
std::vector<std::optional<double>> read_strain_rates(const JsonCursor& rates, const StageConfig& stage) {
  if (!stage.integrator) rates.fail(R"(it needs an "integrator")");
  const double time = double(stage.steps.value_or(0)) *
                      std::visit([](const auto& method) { return method.dt; }, stage.integrator->method);
  return rates.map([&](const JsonCursor& rate) {
    if (!rate.is_null() && !(1 + rate.number() * time > 0))
      rate.fail("the length would reach 0 before the stage ends");
    return rate.is_null() ? std::nullopt : std::optional(1 + rate.number() * time);
  });
}

BoxTarget read_box(const JsonCursor& box, const StageConfig& stage) {
  const std::vector<std::string> keys = {"lengths", "strain_rates", "scale", "density", "packing_fraction"};
  box.allow_keys(keys);
  const std::string key = box.one_of_keys(keys);
  const JsonCursor value = box.at(key);
  BoxTarget target{value.place()};
  if (key == "lengths") {
    if (value.size() != 2) value.expect_size(3);
    target.lengths = value.map([](const JsonCursor& length) {
      return length.is_null() ? std::nullopt : std::optional(read_positive(length));
    });
  } else if (key == "strain_rates") {
    if (value.size() != 2) value.expect_size(3);
    target.scales = read_strain_rates(value, stage);
  } else if (key == "packing_fraction") {
    target.packing_fraction = read_positive(value);
  } else {
    (key == "scale" ? target.scale : target.density) = read_positive(value);
  }
  return target;
}

StageConfig read_stage(const JsonCursor& entry, const StageConfig& usual, LammpsEntries& lammps) {
  std::vector<std::string> keys = {"name",   "steps",      "integrator", "interactions",
                                   "biases", "thermalize", "box"};
  keys.insert(keys.end(), DrivingConfig::keys.begin(), DrivingConfig::keys.end());
  entry.allow_keys(keys);
  StageConfig stage{.place = entry.place(),
                    .steps = entry.at("steps").whole_number(),
                    .integrator = usual.integrator,
                    .interactions = read_interactions(entry, lammps),
                    .biases = read_biases(entry),
                    .driving = usual.driving};
  stage.driving.read(entry, lammps.folder());
  stage.has_own_movements = entry.find("movements").has_value();
  if (const auto name = entry.find("name")) stage.name = name->string();
  if (const auto integrator = entry.find("integrator")) {
    stage.integrator = read_integrator(*integrator);
    stage.has_own_integrator = true;
  }
  if (const auto temperature = entry.find("thermalize")) {
    stage.thermalize = temperature->number();
    if (*stage.thermalize < 0) temperature->fail_expected("a temperature of 0 or more");
  }
  if (const auto box = entry.find("box")) {
    stage.box = read_box(*box, stage);
    if (stage.minimises()) box->fail("a minimisation may end at any step, so it cannot reach a box");
    if (stage.steps == 0) box->fail("the stage needs at least one step to reach a box");
  }
  return stage;
}

}  // namespace

double BoxTarget::solid_volume(const System& system) const {
  if (!packing_fraction) return 0;
  double volume = 0;
  for (const double d : values_of(system, diameter_name)) volume += ball_volume(d / 2, system.box.dimensions);
  if (volume == 0) place.fail(R"(the particles need a "diameter" above 0)");
  return volume;
}

Lengths BoxTarget::lengths_from(const Box& start, std::size_t particles, double solid) const {
  const auto dimensions = static_cast<std::size_t>(start.dimensions);
  Lengths result;
  if (const auto& given = lengths.empty() ? scales : lengths; !given.empty()) {
    if (given.size() < dimensions)
      place.fail(
          fmt::format("expected a {} or null for each of the 3 axes", lengths.empty() ? "rate" : "length"));
    for (std::size_t k = 0; k < given.size(); ++k) {
      if (const auto value = given[k]) result.at(k) = *value * (lengths.empty() ? start.edges[k][k] : 1);
    }
    if (dimensions == 2 && result[2]) place.element(2).fail("the system has 2 dimensions; give null");
    return result;
  }

  const auto axes = static_cast<double>(periodic_axes(start.periodic, start.dimensions));
  if (axes == 0) place.fail("this scales the periodic axes, and the box has none");
  double factor = scale.value_or(1);
  if (density) factor = std::pow(static_cast<double>(particles) / (*density * start.volume()), 1 / axes);
  if (packing_fraction) factor = std::pow(solid / (*packing_fraction * start.volume()), 1 / axes);
  for (std::size_t k = 0; k < result.size(); ++k) {
    if (k < dimensions && start.periodic[k]) result[k] = factor * start.edges[k][k];
  }
  return result;
}

std::vector<InteractionConfig> read_interactions(const JsonCursor& owner, LammpsEntries& lammps) {
  const std::optional<JsonCursor> entries = owner.find("interactions");
  if (!entries) return {};
  std::vector<InteractionConfig> interactions;
  for (std::size_t index = 0; index < entries->size(); ++index)
    std::ranges::move(read_interaction(entries->at(index), lammps), std::back_inserter(interactions));
  return interactions;
}

std::vector<StageConfig> read_stages(const JsonCursor& top, LammpsEntries& lammps) {
  StageConfig whole{.place = top.place()};
  if (const auto integrator = top.find("integrator")) whole.integrator = read_integrator(*integrator);
  whole.driving.read(top, lammps.folder());
  const std::optional<JsonCursor> entries = top.find("stages");
  if (!entries) {
    if (const auto steps = top.find("steps")) whole.steps = steps->whole_number();
    return {whole};
  }

  refuse_keys(top, {"steps"}, R"(does not go with "stages", which each have their own)");
  if (entries->size() == 0) entries->fail_expected("at least one stage");
  std::vector<StageConfig> stages;
  std::set<std::string> names;
  for (std::size_t index = 0; index < entries->size(); ++index) {
    StageConfig stage = read_stage(entries->at(index), whole, lammps);
    if (!stage.name.empty() && !names.insert(stage.name).second)
      stage.place.member("name").fail(fmt::format("an earlier stage is called {} too", quote(stage.name)));
    stages.push_back(std::move(stage));
  }
  return stages;
}

}  // namespace forcelink
