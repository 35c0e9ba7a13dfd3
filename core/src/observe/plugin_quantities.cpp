// The members of Observer that wire a plugin's sum and update to quantities.

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "observe/observer.hpp"
#include "text/names.hpp"

namespace forcelink::observing {
namespace {

/// The stage whose outputs users see.
const Routine& last_routine(const Force& force) {
  const std::optional<Routine>& update = force.routine(FORCELINK_STAGE_UPDATE);
  return update ? *update : force.routine(FORCELINK_STAGE_SUM).value();
}

void check_fitness(const Force& force) {
  const auto refuse = [&](const char* problem) {
    throw ArgumentError("plugin", fmt::format("{} {}", force.title(), problem));
  };
  if ((force.needs() & need_noise) != 0) refuse("takes noise, which a measurement does not have");
  for (const forcelink_stage stage : {FORCELINK_STAGE_SUM, FORCELINK_STAGE_UPDATE}) {
    const Routine routine = force.routine(stage).value_or(Routine());
    if (std::ranges::count(routine.outputs, FORCELINK_VALUE, &Routine::Slot::role) !=
        std::ssize(routine.outputs))
      refuse("gives a rate, but a measurement changes nothing");
    if (std::ranges::count(routine.inputs, FORCELINK_NORMAL, &Routine::Slot::role) > 0)
      refuse("takes noise, which a measurement does not have");
  }
  if (last_routine(force).outputs.empty()) refuse("sets no quantity");
}

/// Number `index` of the role FORCELINK_EDGES.
double edge_number(const Box& box, std::size_t index) {
  if (index < 9) return box.edges[index / 3][index % 3];
  return box.periodic[index - 9] && std::cmp_less(index - 9, box.dimensions) ? 1 : 0;
}

}  // namespace

std::vector<std::string> Observer::names_given_by(const std::string& name, const ForcePlan& plan) {
  check_fitness(*plan.terms[0].force);
  const std::vector<Routine::Slot>& outputs = last_routine(*plan.terms[0].force).outputs;
  std::vector<std::string> names;
  for (const Routine::Slot& slot : outputs)
    names.push_back(outputs.size() == 1 ? name : name + '_' + slot.name);
  return names;
}

std::vector<Values> Observer::run_plugin(Definition& definition) {
  using enum Input::Source;
  if (definition.dt != frame_.now().dt) {
    definition.plan = definition.planner();
    definition.dt = frame_.now().dt;
    definition.plugin = {};
  }
  const Term& term = definition.plan->terms[0];
  const Force& force = *term.force;
  if (!definition.plugin) definition.plugin = frame_.device().load(definition.plan);

  std::map<std::string, Values> sums;
  std::vector<Values> held, outputs;
  const auto formula = [&](const std::string& text) {
    return held.emplace_back(evaluate("plugin", text)).column;
  };
  for (const forcelink_stage stage : {FORCELINK_STAGE_SUM, FORCELINK_STAGE_UPDATE}) {
    const std::optional<Routine>& routine = force.routine(stage);
    if (!routine) continue;
    PluginWork work{.is_sum = stage == FORCELINK_STAGE_SUM};
    const auto set_vector = [&](int slot, const char* pattern, Input::Source source) {
      for (int axis = 0; axis < 3; ++axis)
        work.inputs[slot + axis] = {formula(fmt::format(fmt::runtime(pattern), "xyz"[axis])), source};
    };
    const auto needs = [&](Needs need) { return (force.needs() & need) != 0; };
    if (term.scope == Scope::field) {
      work.input_count = FORCELINK_FIELD_INPUTS;
      set_vector(FORCELINK_FIELD_POSITION, "{}", own);
      if (needs(need_velocity)) set_vector(FORCELINK_FIELD_VELOCITY, "v{}", own);
      if (needs(need_mass)) work.inputs[FORCELINK_FIELD_MASS] = {formula("mass")};
      if (needs(need_charge)) work.inputs[FORCELINK_FIELD_CHARGE] = {formula("charge")};
      work.inputs[FORCELINK_FIELD_TIME] = {formula("t")};
    } else {
      work.input_count = FORCELINK_PAIR_INPUTS;
      work.inputs[FORCELINK_PAIR_R_SQUARED].source = distance_squared;
      for (int slot = FORCELINK_PAIR_SEPARATION; const Input::Source axis : {x, y, z})
        work.inputs[slot++].source = axis;
      if (needs(need_velocity)) {
        set_vector(FORCELINK_PAIR_VELOCITY, "v{}", difference);
        work.inputs[FORCELINK_PAIR_VELOCITY] = of_pair("vx", {formula("vx")}, difference);
      }
      if (needs(need_charge)) work.inputs[FORCELINK_PAIR_CHARGE_I] = {formula("charge")};
      if (needs(need_charge)) work.inputs[FORCELINK_PAIR_CHARGE_J] = {formula("charge"), other};
      work.inputs[FORCELINK_PAIR_TIME] = {formula("t")};
    }

    std::map<forcelink_role, std::size_t> seen;
    for (const auto& [role, name] : routine->inputs) {
      Input& input = work.inputs[work.input_count++];
      const std::size_t index = seen[role]++;
      if (role == FORCELINK_EDGES) {
        input.column.constant = edge_number(frame_.now().box, index % 12);
      } else if (role == FORCELINK_IMAGE_SHIFT) {
        input.column = formula(fmt::format("{0}u - {0}", "xyz"[index % 3]));
      } else {
        const std::optional<Values> values = sums.contains(name) ? sums.at(name) : find_as_attribute(name);
        if (!values)
          throw ArgumentError("plugin", fmt::format("{} reads {}, which is no quantity or attribute",
                                                    force.title(), quote(name)));
        input = of_pair(work.is_sum ? name : "", *values, role == FORCELINK_OF_J ? other : own);
      }
    }

    outputs.clear();
    for (const Routine::Slot& slot : routine->outputs) {
      const auto memory = frame_.device().take<double>(frame_.count());
      work.outputs[work.output_count++] = memory.get();
      outputs.push_back({{memory.get()}, memory});
      if (work.is_sum) sums[slot.name] = outputs.back();
    }
    const SortedCells sorted =
        work.is_sum ? cells_for(std::get<FromPlugin>(definition.quantity).over, term.cutoffs[0])
                    : SortedCells();
    work.cells = sorted.cells;
    definition.plugin(frame_.count(), work);
  }
  return outputs;
}

}  // namespace forcelink::observing
