#include "formula/zeros.hpp"

#include <algorithm>

#include "formula/potential.hpp"

namespace forcelink::formula {
namespace {

/// Whether every output is 0 when the input `zeroed` is.
bool vanishes(const Potential& potential, const std::vector<double>& uniform_values, Operation zeroed) {
  const Graph& graph = potential.graph;
  std::vector<bool> is_zero(graph.size());
  const auto follows = [&](const Node& node) -> bool {
    switch (node.operation) {
      case Operation::multiply:
      case Operation::when:
        return is_zero[node.a] || is_zero[node.b];
      case Operation::add:
      case Operation::subtract:
      case Operation::min:
      case Operation::max:
        return is_zero[node.a] && is_zero[node.b];
      case Operation::unless:
        return is_zero[node.b];
      case Operation::pow:
        return is_zero[node.a] && graph[node.b].uniform && uniform_values[node.b] > 0;
      case Operation::divide:
        return is_zero[node.a] && !is_zero[node.b];
      case Operation::square:
      case Operation::sqrt:
      case Operation::abs:
        return is_zero[node.a];
      default:
        return node.operation == zeroed;
    }
  };
  for (Id id = 0; id < graph.size(); ++id)
    is_zero[id] = graph[id].uniform ? uniform_values[id] == 0 : follows(graph[id]);
  return std::ranges::all_of(potential.outputs(), [&](Id output) -> bool { return is_zero[output]; });
}

}  // namespace

Zeros find_zeros(const Potential& potential, const std::vector<double>& uniform_values) {
  const auto without = [&](Operation input) { return vanishes(potential, uniform_values, input); };
  if (without(Operation::end)) return {.everywhere = true};
  Zeros zeros;
  if (without(Operation::charge_i) && without(Operation::charge_j)) zeros.without.emplace_back("charge");
  const std::vector<ListedInput>& inputs = potential.graph.listed_inputs;
  const auto without_listed = [&](const ListedInput& input) {
    const auto found = std::ranges::find(inputs, input);
    return found != inputs.end() && without(Operation(int(Operation::first_i) + (found - inputs.begin())));
  };
  for (const ListedInput& input : inputs) {
    if (input.role == FORCELINK_OF_I && without_listed(input) && without_listed({FORCELINK_OF_J, input.name}))
      zeros.without.push_back(input.name);
  }
  return zeros;
}

}  // namespace forcelink::formula
