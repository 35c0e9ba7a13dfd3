#include "run/config_check.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "run/rehearsal.hpp"
#include "run/staged_simulation.hpp"

namespace forcelink {
namespace {

/// Adds the reports on the interactions that the present stage is the first to have.
void check_stage(const Config& config, StagedSimulation& staged, CheckReport& reports) {
  Simulation& simulation = staged.simulation();
  const std::size_t stage = staged.start().index;
  const std::size_t common = config.interactions.size();
  std::vector<StagedSimulation::Active> fresh = staged.active();
  std::erase_if(fresh,
                [&](const StagedSimulation::Active& active) { return stage > 0 && active.index < common; });
  const auto is_ramped = [](const StagedSimulation::Active& active) {
    return has_ramp(active.entry->potential.params);
  };
  if (fresh.empty()) return;

  const auto check_at = [&](double Ramp::*end) {
    for (const StagedSimulation::Active& active : fresh) {
      if (!is_ramped(active)) continue;
      ForceConfig potential = active.entry->potential;
      for_each_ramp(potential.params, [&](Ramp& ramp) { ramp = ramp.*end; });
      active.entry->place.blame(
          [&] { simulation.set_force(active.index, potential.force, potential.params); });
    }
    return simulation.check();
  };
  const CheckReport at_start = check_at(&Ramp::from);
  const CheckReport at_end = std::ranges::any_of(fresh, is_ramped) ? check_at(&Ramp::to) : CheckReport{};

  for (const StagedSimulation::Active& active : fresh) {
    const std::string place = active.index < common
                                  ? fmt::format("interactions[{}]", active.index)
                                  : fmt::format("stages[{}].interactions[{}]", stage, active.index - common);
    const auto add = [&](const CheckReport& all, std::string_view when) {
      for (const InteractionReport& report : all) {
        if (report.interaction != active.index) continue;
        reports.push_back(report);
        reports.back().description = fmt::format("{}{}: {}", place, when, report.description);
      }
    };
    add(at_start, is_ramped(active) ? ", before its ramp" : "");
    if (is_ramped(active)) add(at_end, ", after its ramp");
  }
}

}  // namespace

CheckReport check_forces(const Config& config, System system, const Options& options) {
  CheckReport reports;
  rehearse(config, std::move(system), options,
           [&](StagedSimulation& staged) { check_stage(config, staged, reports); });
  return reports;
}

}  // namespace forcelink
