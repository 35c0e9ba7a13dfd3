#include "formula/field_program.hpp"

#include "formula/potential.hpp"

namespace forcelink::formula {

FieldProgram write_field_program(const Potential& potential, bool with_energy) {
  FieldProgram program;
  std::vector<std::uint32_t> step_of(potential.graph.size());
  const auto append = [&](Id id, FieldProgram::Step step) {
    step_of[id] = static_cast<std::uint32_t>(program.steps.size());
    program.steps.push_back(step);
  };
  for (const Id id : potential.constants) append(id, {Operation::constant, potential.constant_index(id)});
  for (const Id id : potential.graph.pair_nodes(potential.outputs(with_energy))) {
    const Node& node = potential.graph[id];
    if (node.operation == Operation::field_input) {
      append(id, {node.operation, node.a});
    } else {
      append(id, {node.operation, step_of[node.a], step_of[node.b]});
    }
  }
  if (with_energy && potential.energy) program.outputs[FORCELINK_FIELD_ENERGY] = step_of[*potential.energy];
  for (std::size_t axis = 0; axis < 3; ++axis)
    program.outputs.at(FORCELINK_FIELD_FORCE + axis) = step_of[potential.force[axis]];
  return program;
}

}  // namespace forcelink::formula
