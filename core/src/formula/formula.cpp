#include "formula/formula.hpp"

#include <set>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "formula/assembler.hpp"
#include "formula/derivative.hpp"
#include "formula/device_source.hpp"
#include "formula/resolver.hpp"
#include "formula/symmetry.hpp"
#include "physics/kinds.hpp"
#include "text/names.hpp"

namespace forcelink::formula {
namespace {

void check_used(const std::vector<std::string>& parameters, const std::set<std::string>& used) {
  for (const std::string& name : parameters) {
    if (used.contains(name)) continue;
    std::string problem = "no formula uses the parameter " + quote(name);
    if (!used.empty()) {
      const std::vector<std::string> names(used.begin(), used.end());
      problem += "; the nearest name in use is " + quote(nearest_name(name, names));
    }
    throw ArgumentError("params", problem);
  }
}

std::vector<Id> find_constants(const Potential& potential) {
  std::set<Id> found;
  const auto keep_uniform = [&](const std::vector<Id>& ids) {
    for (const Id id : ids) {
      if (potential.graph[id].uniform) found.insert(id);
    }
  };
  keep_uniform(potential.outputs());
  for (const Id id : potential.graph.pair_nodes(potential.outputs()))
    keep_uniform(potential.graph[id].operands());
  return {found.begin(), found.end()};
}

Needs need_for_field_input(Id slot) {
  if (slot >= FORCELINK_FIELD_VELOCITY && slot < FORCELINK_FIELD_VELOCITY + 3) return need_velocity;
  if (slot == FORCELINK_FIELD_MASS) return need_mass;
  if (slot == FORCELINK_FIELD_CHARGE) return need_charge;
  return slot == FORCELINK_FIELD_TIME ? Needs{need_time} : 0;
}

Needs find_needs(const Potential& potential) {
  Needs needs = 0;
  for (const Id id : potential.graph.pair_nodes(potential.outputs())) {
    const Operation operation = potential.graph[id].operation;
    if (operation == Operation::r_times_dv) needs |= need_velocity;
    if (operation == Operation::charge_i || operation == Operation::charge_j) needs |= need_charge;
    if (operation == Operation::noise) needs |= need_noise;
    if (operation == Operation::time) needs |= need_time;
    if (operation == Operation::field_input) needs |= need_for_field_input(potential.graph[id].a);
  }
  return needs;
}

std::vector<Id> derived_force(Graph& graph, Id energy, forcelink_kind kind) {
  if (kind != FORCELINK_KIND_FIELD) return {graph.scale(-1, derivative(graph, energy))};
  std::vector<Id> force(3);
  for (int axis = 0; axis < 3; ++axis) {
    const Id coordinate = graph.field_input(FORCELINK_FIELD_POSITION + axis);
    force[axis] = graph.scale(-1, partial_derivative(graph, energy, coordinate));
  }
  return force;
}

FieldProgram checked_field_program(const Potential& potential, bool with_energy,
                                   const std::string& argument) {
  FieldProgram program = write_field_program(potential, with_energy);
  if (program.steps.size() > FieldProgram::max_steps) {
    throw ArgumentError(argument,
                        fmt::format("the formula is too large: it needs {} operations, and the limit is {}",
                                    program.steps.size(), FieldProgram::max_steps));
  }
  return program;
}

std::vector<double> uniform_values(const Graph& graph, const std::vector<double>& values, double cutoff,
                                   double dt) {
  std::vector<double> settings(first_parameter_setting);
  settings[cutoff_setting] = cutoff;
  settings[dt_setting] = dt;
  settings.insert(settings.end(), values.begin(), values.end());
  return graph.evaluate(settings);
}

}  // namespace

struct Compiled::Impl {
  Potential potential;
  std::vector<bytecode::Instruction> force_program, full_program;
  FieldProgram field_force_program, field_full_program;
  Needs needs = 0;
  bool is_field = false, has_energy = false, symmetric = true, uses_cutoff = false;
};

Compiled::Compiled(const Formula& text, forcelink_kind kind,
                   const std::vector<std::string>& parameter_names) {
  const Text energy_text{"energy_formula", text.energy};
  const Text force_text{"force_formula", text.force};
  if (text.energy.empty() && text.force.empty()) {
    throw ArgumentError(energy_text.argument,
                        "the formula is empty, and there is no \"force_formula\" with any text");
  }
  for (const std::string& name : parameter_names) {
    if (!is_identifier(name))
      throw ArgumentError("params", quote(name) + " is not a name that a formula can use");
    if (is_reserved(name, kind))
      throw ArgumentError("params", quote(name) + " is built in and cannot be a parameter");
  }

  const auto impl = std::make_shared<Impl>();
  Potential& potential = impl->potential;
  Graph& graph = potential.graph;
  std::set<std::string> used;
  impl->is_field = kind == FORCELINK_KIND_FIELD;
  impl->has_energy = !text.energy.empty();
  if (impl->has_energy) {
    const Id energy = resolve(graph, energy_text, kind, Quantity::energy, parameter_names, used)[0];
    potential.energy = energy;
    if (text.force.empty()) potential.force = derived_force(graph, energy, kind);
  } else if (impl->is_field) {
    potential.energy = graph.literal(0);
  }
  if (!text.force.empty())
    potential.force = resolve(graph, force_text, kind, Quantity::force, parameter_names, used);
  check_used(parameter_names, used);
  if (is_radial(kind)) potential.force[0] = graph.multiply(potential.force[0], graph.inverse_r());

  const std::string& source_of_force = (text.force.empty() ? energy_text : force_text).argument;
  potential.constants = find_constants(potential);
  if (potential.constants.size() > bytecode::max_constants) {
    throw ArgumentError(source_of_force,
                        fmt::format("the formula is too large: it needs {} constants, and the limit is {}",
                                    potential.constants.size(), bytecode::max_constants));
  }
  if (impl->is_field) {
    impl->field_force_program = checked_field_program(potential, false, source_of_force);
    impl->field_full_program = checked_field_program(potential, true, energy_text.argument);
  } else {
    impl->force_program = assemble(potential, false, source_of_force);
    impl->full_program = assemble(potential, true, energy_text.argument);
  }
  impl->needs = find_needs(potential);
  impl->symmetric = impl->is_field || ((impl->needs & need_charge) == 0 && graph.listed_inputs.empty()) ||
                    formula::is_symmetric(graph, potential.outputs());
  impl->uses_cutoff = used.contains("cutoff") && std::ranges::count(parameter_names, "cutoff") == 0;
  impl_ = impl;
}

Needs Compiled::needs() const { return impl_->needs; }
bool Compiled::has_energy() const { return impl_->has_energy; }
bool Compiled::uses_cutoff() const { return impl_->uses_cutoff; }
const std::vector<ListedInput>& Compiled::listed_inputs() const {
  return impl_->potential.graph.listed_inputs;
}
bool Compiled::is_symmetric() const { return impl_->symmetric; }
std::size_t Compiled::constant_count() const {
  return std::max<std::size_t>(1, impl_->potential.constants.size());
}

std::vector<double> Compiled::constants(const std::vector<double>& values, double cutoff, double dt) const {
  const Potential& potential = impl_->potential;
  const std::vector<double> all = uniform_values(potential.graph, values, cutoff, dt);
  std::vector<double> result(constant_count());
  for (std::size_t k = 0; k < potential.constants.size(); ++k) result[k] = all[potential.constants[k]];
  return result;
}

Zeros Compiled::zeros(const std::vector<double>& values, double cutoff, double dt) const {
  return find_zeros(impl_->potential, uniform_values(impl_->potential.graph, values, cutoff, dt));
}

const std::vector<bytecode::Instruction>& Compiled::program(bool with_energy) const {
  return with_energy ? impl_->full_program : impl_->force_program;
}

const FieldProgram& Compiled::field_program(bool with_energy) const {
  return with_energy ? impl_->field_full_program : impl_->field_force_program;
}

std::string Compiled::device_source(const std::string& name, int precision) const {
  if (impl_->is_field) return write_field_device_source(impl_->potential, name);
  return write_device_source(impl_->potential, name, precision);
}

}  // namespace forcelink::formula
