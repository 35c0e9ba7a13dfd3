#include "run/rehearsal.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "system/attributes.hpp"
#include "system/box.hpp"
#include "system/reduction.hpp"

namespace forcelink {
namespace {

/// Takes the box to `lengths`, and the particles with it.
void stretch(System& system, const Lengths& lengths) {
  Vector factors{1, 1, 1};
  for (std::size_t k = 0; k < 3; ++k) {
    if (const auto length = lengths[k]) factors[k] = *length / system.box.edges[k][k];
  }
  const Box box = stretched(system.box, {as_triple(factors)});
  for (Vector& position : system.positions) {
    for (std::size_t k = 0; k < 3; ++k)
      position[k] = box.origin[k] + factors[k] * (position[k] - system.box.origin[k]);
  }
  system.box = box;
}

double longest_entry(const PerPair& matrix) {
  double longest = 0;
  for (const std::vector<Ramp>& row : matrix.rows) {
    for (const Ramp& distance : row) longest = std::max(longest, distance.from);
  }
  for (const auto& [a, row] : matrix.by_name) {
    for (const auto& [b, distance] : row) longest = std::max(longest, distance.from);
  }
  return longest;
}

/// 0 if only the force knows.
double longest_reach(const Cutoff& cutoff, const System& system) {
  if (cutoff.per_pair) return longest_entry(*cutoff.per_pair);
  if (cutoff.distance) return *cutoff.distance;
  const std::vector<double> values = values_of(system, cutoff.attribute);
  return values.empty() ? 0 : cutoff.times * std::ranges::max(values);
}

void check_measured_ranges(const Config& config, const Box& box, const Place& target) {
  const auto check = [&](double range, const std::string& name) {
    if (range > least_width(box) / 2)
      target.fail(fmt::format("the box would end {:.12g} wide, which is less than twice the range, {}, of {}",
                              least_width(box), range, name));
  };
  for (const QuantityConfig& entry : config.quantities) {
    if (const auto* sum = std::get_if<NeighborSum>(&entry.quantity))
      check(sum->cutoff, "quantities." + entry.name);
    if (const auto* from = std::get_if<FromPlugin>(&entry.quantity))
      check(from->cutoff.value_or(0), "quantities." + entry.name);
  }
  for (const auto& [name, entry] : config.output.observables) {
    for (const Axis& axis : entry.has_bins() ? std::get<Observable>(entry.what).by : std::vector<Axis>()) {
      if (const auto* radius = std::get_if<Radius>(&axis)) check(radius->to, "observables." + name);
    }
  }
}

void check_cutoffs(const StagedSimulation& staged, const System& system, const Place& target) {
  for (const StagedSimulation::Active& active : staged.active()) {
    const auto* const pair = std::get_if<PairConfig>(&active.entry->scope);
    if (pair == nullptr) continue;
    if (const auto fault =
            fault_of_images(system.box, longest_reach(pair->cutoff, system), double(system.positions.size())))
      target.fail(fmt::format("at its end, {}, of {}", *fault, active.entry->description()));
  }
}

}  // namespace

void rehearse(const Config& config, System system, const Options& options,
              const std::function<void(StagedSimulation&)>& visit) {
  std::optional<StagedSimulation> staged;
  for (std::size_t index = 0; index < config.stages.size(); ++index) {
    if (staged) {
      staged->begin(index);
    } else {
      staged.emplace(config, Simulation(system, options), index);
    }
    visit(*staged);
    if (const std::optional<BoxTarget>& target = config.stages[index].box) {
      stretch(system,
              target->lengths_from(system.box, system.positions.size(), staged->start().solid_volume));
      check_cutoffs(*staged, system, target->place);
      check_measured_ranges(config, system.box, target->place);
      staged.reset();
    }
  }
}

}  // namespace forcelink
