#include "formula/expression.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "formula/derivative.hpp"
#include "formula/resolver.hpp"

namespace forcelink::formula {

using observing::Program;

Expression::Expression(std::string argument, std::string text, const std::string& by)
    : argument_(std::move(argument)), text_(std::move(text)) {
  Graph graph;
  std::set<std::string> used;
  Id root = resolve(graph, {argument_, text_}, FORCELINK_KIND_FIELD, Quantity::observable, {}, used)[0];
  for (const Id id : graph.pair_nodes({root})) {
    if (graph[id].operation == Operation::field_input && graph.listed_inputs[graph[id].a].name == by)
      root = partial_derivative(graph, root, id);
  }
  const std::vector<double> uniform = graph.evaluate({});
  const std::vector<Id> nodes = graph.pair_nodes({root});

  std::map<Id, Id> last_user;
  for (const Id id : nodes) {
    for (const Id operand : graph[id].operands()) last_user[operand] = id;
    if (graph[id].operation == Operation::field_input)
      names_.push_back(graph.listed_inputs[graph[id].a].name);
  }
  const auto check = [&](std::size_t count, std::size_t limit, const char* what) {
    if (count >= limit)
      fail(fmt::format("it is past the limit of {} {}; split it into quantities", limit, what));
  };
  std::vector<std::optional<Id>> held;  // by register
  const auto register_of = [&](std::optional<Id> id) {
    return static_cast<unsigned char>(std::ranges::find(held, id) - held.begin());
  };
  const auto append = [&](Id id, Program::Step step) {
    step.result = register_of(std::nullopt);
    check(program_.step_count, Program::max_steps, "operations");
    check(step.result, Program::max_registers, "values held at once");
    held.resize(std::max<std::size_t>(held.size(), step.result + 1));
    held[step.result] = id;
    program_.steps[program_.step_count++] = step;
  };
  const auto append_input = [&](Id id, std::size_t index) {
    check(index, observing::max_inputs, "names and numbers");
    append(id, {Operation::field_input, static_cast<unsigned char>(index)});
  };
  const auto load_if_uniform = [&](Id id) {
    if (!graph[id].uniform || register_of(id) < held.size()) return;
    constants_.push_back(uniform[id]);
    append_input(id, names_.size() + constants_.size() - 1);
  };

  load_if_uniform(root);
  for (std::size_t next_name = 0; const Id id : nodes) {
    const Node& node = graph[id];
    if (node.operation == Operation::field_input) {
      append_input(id, next_name++);
      continue;
    }
    const std::vector<Id> operands = node.operands();
    std::ranges::for_each(operands, load_if_uniform);
    const Program::Step step{node.operation, register_of(operands.front()), register_of(operands.back())};
    for (const Id operand : operands) {
      if (last_user[operand] == id) std::ranges::replace(held, std::optional(operand), std::optional<Id>());
    }
    append(id, step);
  }
}

double Expression::operator()(std::span<const double> values) const {
  return program_(
      [&](std::size_t k) { return k < values.size() ? values[k] : constants_[k - values.size()]; });
}

void Expression::fail(const std::string& problem) const {
  throw ArgumentError(
      argument_, fmt::format("{}\n  {}", problem, text_.size() > 200 ? text_.substr(0, 200) + "..." : text_));
}

}  // namespace forcelink::formula
