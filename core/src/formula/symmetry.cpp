#include "formula/symmetry.hpp"

#include <algorithm>
#include <cstdlib>
#include <map>
#include <utility>

namespace forcelink::formula {
namespace {

using enum Operation;

/// An operation with a count for each of its operands' shapes: a multiple in a sum, an exponent in a product.
using Shape = std::pair<Operation, std::map<std::size_t, long>>;

Operation of_the_other(Operation input) {
  if (const int slot = bytecode::listed_slot(input); slot >= 0) return Operation(int(first_i) + (slot ^ 1));
  return input == charge_i ? charge_j : input == charge_j ? charge_i : input;
}

/// Gives one number to all expressions that differ only in order.
class Shapes {
 public:
  std::vector<std::size_t> of(const Graph& graph, const std::vector<Id>& roots, bool swap) {
    std::vector<std::size_t> shapes(graph.size());
    const auto shape_of = [&](Id id) {
      return graph[id].uniform ? number({constant, {{id, 1}}}) : shapes[id];
    };
    for (const Id id : graph.pair_nodes(roots)) {
      const Node& node = graph[id];
      if (bytecode::operand_count(node.operation) == 0) {
        shapes[id] = number({swap ? of_the_other(node.operation) : node.operation, {}});
      } else {
        const std::vector<Id> operands = node.operands();
        shapes[id] = combine(node.operation, shape_of(operands.front()), shape_of(operands.back()));
      }
    }
    std::vector<std::size_t> result;
    result.reserve(roots.size());
    for (const Id root : roots) result.push_back(shape_of(root));
    return result;
  }

 private:
  std::size_t combine(Operation operation, std::size_t a, std::size_t b) {
    switch (operation) {
      case add:
      case subtract:
        return merge(add, a, b, operation == add ? 1 : -1);
      case multiply:
      case square:
      case divide:
        return merge(multiply, a, b, operation == divide ? -1 : 1);
      case min:
      case max:
      case equal:
      case not_equal:
        return number({operation, {{a, 1}, {b, 1}}});
      default:
        return number({operation, {{a, 1}, {b, 2}}});
    }
  }

  std::size_t merge(Operation operation, std::size_t a, std::size_t b, long sign) {
    Shape merged{operation, {}};
    for (const auto& [part, weight] : {std::pair(a, 1L), std::pair(b, sign)}) {
      const auto& [inner, counts] = *by_number_[part];
      // Repeated squaring would overflow the counts.
      const auto is_small = [](const auto& entry) { return std::abs(entry.second) < 1 << 20; };
      if (inner == operation && std::ranges::all_of(counts, is_small)) {
        for (const auto& [term, count] : counts) merged.second[term] += weight * count;
      } else {
        merged.second[part] += weight;
      }
    }
    return number(std::move(merged));
  }

  std::size_t number(Shape shape) {
    const auto [entry, is_new] = numbers_.try_emplace(std::move(shape), by_number_.size());
    if (is_new) by_number_.push_back(&entry->first);
    return entry->second;
  }

  std::map<Shape, std::size_t> numbers_;
  std::vector<const Shape*> by_number_;
};

}  // namespace

bool is_symmetric(const Graph& graph, const std::vector<Id>& roots) {
  Shapes shapes;
  const std::vector<std::size_t> as_written = shapes.of(graph, roots, false);
  return as_written == shapes.of(graph, roots, true);
}

}  // namespace forcelink::formula
