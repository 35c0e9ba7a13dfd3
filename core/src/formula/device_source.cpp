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

}  // namespace

std::string write_device_source(const Potential& potential, const std::string& name, int precision) {
  std::string body;
  for (const Id id : potential.graph.pair_nodes(potential.outputs())) {
    const Node& node = potential.graph[id];
    std::vector<std::string> operands;
    for (const Id operand : node.operands()) operands.push_back(spell(potential, operand, precision));
    const char* function = operands.empty() ? "read_input" : "apply";
    if (operands.empty()) operands.emplace_back("input");
    body += fmt::format("  const Real v{} = bytecode::{}<bytecode::Operation::{}>({});\n", id, function,
                        name_of(node.operation), fmt::join(operands, ", "));
  }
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
      precision, name, precision == 32 ? "float" : "double", body,
      potential.energy ? spell(potential, *potential.energy, precision) : "0",
      spell(potential, potential.force_over_r, precision));
}

}  // namespace forcelink::formula
