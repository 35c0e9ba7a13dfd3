#include "formula/device_source.hpp"

#include <cmath>
#include <limits>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace forcelink::formula {
namespace {

const char* name_of(Operation operation) {
#define FORCELINK_NAME(name) #name,
  static constexpr const char* names[] = {FORCELINK_BINARY_OPERATIONS(
      FORCELINK_NAME) FORCELINK_UNARY_OPERATIONS(FORCELINK_NAME) FORCELINK_INPUT_OPERATIONS(FORCELINK_NAME)};
#undef FORCELINK_NAME
  return names[static_cast<int>(operation)];
}

std::string spell(const Potential& potential, Id id, int precision) {
  const Node& node = potential.graph[id];
  if (!node.uniform) return fmt::format("v{}", id);
  if (node.literal && std::abs(*node.literal) <= std::numeric_limits<float>::max()) {
    if (precision == 64) return fmt::format("{:a}", *node.literal);
    return fmt::format("{:a}f", static_cast<double>(static_cast<float>(*node.literal)));
  }
  return fmt::format("constants[{}]", potential.constant_index(id));
}

/// A statement for each node that the outputs need.
std::string spell_body(const Potential& potential, int precision) {
  std::string body;
  for (const Id id : potential.graph.pair_nodes(potential.outputs())) {
    const Node& node = potential.graph[id];
    if (node.operation == Operation::field_input) {
      body += fmt::format("  const Real v{} = inputs[{}];\n", id, node.a);
      continue;
    }
    std::vector<std::string> operands;
    for (const Id operand : node.operands()) operands.push_back(spell(potential, operand, precision));
    const char* function = operands.empty() ? "read_input" : "apply";
    if (operands.empty()) operands.emplace_back("input");
    body += fmt::format("  const Real v{} = bytecode::{}<bytecode::Operation::{}>({});\n", id, function,
                        name_of(node.operation), fmt::join(operands, ", "));
  }
  return body;
}

}  // namespace

std::string write_field_device_source(const Potential& potential, const std::string& name) {
  std::string body = spell_body(potential, 64);
  const std::vector<Id> outputs = potential.outputs();
  for (std::size_t slot = 0; slot < outputs.size(); ++slot)
    body += fmt::format("  outputs[{}] = {};\n", slot, spell(potential, outputs[slot], 64));
  return fmt::format(
      "__device__ __forceinline__ void {}(const void* law, const double* inputs, double* outputs, int32_t) "
      "{{\n"
      "  using Real [[maybe_unused]] = double;\n"
      "  [[maybe_unused]] const double* constants = static_cast<const double*>(law);\n"
      "{}"
      "}}\n",
      name, body);
}

std::string write_device_source(const Potential& potential, const std::string& name, int precision) {
  return fmt::format(
      "__device__ __forceinline__ forcelink_pair_result_f{0} {1}(const void* law, {2} r_squared, const {2}* "
      "inputs, {2}*, int32_t) {{\n"
      "  using Real = {2};\n"
      "  [[maybe_unused]] const Real* constants = static_cast<const Real*>(law);\n"
      "  [[maybe_unused]] const auto input = [&](int slot) {{\n"
      "    return slot == FORCELINK_PAIR_R_SQUARED ? r_squared : inputs[slot];\n"
      "  }};\n"
      "{3}"
      "  return {{{4}, {5}}};\n"
      "}}\n",
      precision, name, precision == 32 ? "float" : "double", spell_body(potential, precision),
      potential.energy ? spell(potential, *potential.energy, precision) : "0",
      spell(potential, potential.force[0], precision));
}

}  // namespace forcelink::formula
