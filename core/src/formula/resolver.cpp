#include "formula/resolver.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include <fmt/format.h>

#include "formula/parser.hpp"
#include "physics/kinds.hpp"
#include "text/names.hpp"

namespace forcelink::formula {
namespace {

struct Variable {
  Id (*build)(Graph&);
  bool (*serves)(forcelink_kind) = [](forcelink_kind) { return true; };
};

const std::map<std::string_view, Variable>& variables() {
  const auto angle = [](Graph& g) { return g.input(Operation::angle); };
  static const std::map<std::string_view, Variable> table = {
      {"r", {[](Graph& g) { return g.r(); }, is_radial}},
      {"theta", {angle, [](forcelink_kind kind) { return kind == FORCELINK_KIND_ANGLE; }}},
      {"phi", {angle, [](forcelink_kind kind) { return kind == FORCELINK_KIND_DIHEDRAL; }}},
      {"dv", {[](Graph& g) { return g.multiply(g.input(Operation::r_times_dv), g.inverse_r()); }, is_radial}},
      {"rnd", {[](Graph& g) { return g.input(Operation::noise); }, is_radial}},
      {"qi", {[](Graph& g) { return g.input(Operation::charge_i); }, is_radial}},
      {"qj", {[](Graph& g) { return g.input(Operation::charge_j); }, is_radial}},
      {"t", {[](Graph& g) { return g.input(Operation::time); }}},
      {"pi", {[](Graph& g) { return g.literal(std::numbers::pi); }}},
      {"dt", {[](Graph& g) { return g.setting(dt_setting); }}},
      {"cutoff",
       {[](Graph& g) { return g.setting(cutoff_setting); },
        [](forcelink_kind kind) { return kind == FORCELINK_KIND_PAIR; }}}};
  return table;
}

class Resolver {
 public:
  Resolver(Graph& graph, const Text& text, forcelink_kind kind, Quantity quantity,
           const std::vector<std::string>& parameters)
      : graph_(graph), text_(text), kind_(kind), quantity_(quantity) {
    for (std::size_t k = 0; k < parameters.size(); ++k) parameters_.emplace(parameters[k], k);
    for (Statement& statement : parse(text)) {
      const std::string_view name = statement.name;
      if (is_reserved(name, kind)) text.fail(name, quote(name) + " is built in and cannot be defined");
      if (parameters_.contains(name)) text.fail(name, quote(name) + " is already a parameter");
      if (definitions_.contains(name)) text.fail(name, quote(name) + " is defined twice");
      definitions_.emplace(name, Definition{std::move(statement)});
    }
  }

  Id value(std::set<std::string>& used) {
    const Id result = build(definitions_.at(""), 0);
    used.merge(used_);
    for (auto& entry : definitions_) build(entry.second, 0);  // those that nothing uses can be wrong too
    return result;
  }

 private:
  struct Definition {
    Statement statement;  // whose nesting grows to include that of the definitions it uses
    bool started = false;
    std::optional<Id> value;
  };

  Id build(Definition& definition, int nesting) {
    if (definition.value) return *definition.value;
    definition.started = true;
    std::vector<Id> stack;
    const auto pop = [&] {
      const Id top = stack.back();
      stack.pop_back();
      return top;
    };
    for (const Step& step : definition.statement.steps) {
      if (step.kind == Step::Kind::number) {
        stack.push_back(graph_.literal(step.number));
      } else if (step.kind == Step::Kind::name) {
        stack.push_back(look_up(step, definition.statement, nesting));
      } else if (step.kind == Step::Kind::choice) {
        const Id if_false = pop();
        const Id if_true = pop();
        stack.back() = graph_.choose(stack.back(), if_true, if_false);
      } else if (bytecode::operand_count(step.operation) == 1) {
        stack.back() = graph_.apply(step.operation, stack.back());
      } else {
        Id last = pop();
        if (step.kind == Step::Kind::swapped_operation) std::swap(last, stack.back());
        stack.back() = graph_.apply(step.operation, stack.back(), last);
      }
    }
    return definition.value.emplace(stack.back());
  }

  Id look_up(const Step& step, Statement& user, int nesting) {
    const std::string_view name = step.name;
    if (const auto found = definitions_.find(name); found != definitions_.end()) {
      Definition& definition = found->second;
      if (definition.started && !definition.value)
        text_.fail(name, quote(name) + " is defined in terms of itself");
      const int inside = nesting + step.nesting + 1;
      if (inside + definition.statement.nesting > max_nesting) {
        text_.fail(name,
                   fmt::format("with its definitions, the formula is nested more than {} deep", max_nesting));
      }
      const Id result = build(definition, inside);
      user.nesting = std::max(user.nesting, step.nesting + 1 + definition.statement.nesting);
      return result;
    }
    used_.emplace(name);
    if (const auto found = parameters_.find(name); found != parameters_.end()) {
      return graph_.setting(first_parameter_setting + found->second);
    }
    const auto variable = variables().find(name);
    if (variable == variables().end()) return attribute(name);
    if (!variable->second.serves(kind_)) {
      text_.fail(name,
                 fmt::format("{} formulas have no {}; {}", kind_name(kind_), quote(name),
                             name == "cutoff" ? "give the value in \"params\""
                                              : "write this one in terms of " + quote(variable_name(kind_))));
    }
    if (quantity_ == Quantity::energy && (name == "dv" || name == "rnd")) {
      text_.fail(name,
                 fmt::format("an energy cannot depend on {}; use it in \"force_formula\"", quote(name)));
    }
    return variable->second.build(graph_);
  }

  /// As in diameter_i.
  Id attribute(std::string_view name) {
    if (!is_radial(kind_) || name.size() < 3 || !(name.ends_with("_i") || name.ends_with("_j")))
      fail_unknown(name);
    std::vector<std::string>& known = graph_.attributes;
    const std::string_view stem = name.substr(0, name.size() - 2);
    const auto index = std::ranges::find(known, stem) - known.begin();
    if (index == bytecode::max_attributes)
      text_.fail(
          name, fmt::format("a formula can read {} attributes, and a plugin more", bytecode::max_attributes));
    if (index == std::ssize(known)) known.emplace_back(stem);
    return graph_.input(Operation(int(Operation::first_i) + 2 * index + (name.ends_with("_j") ? 1 : 0)));
  }

  [[noreturn]] void fail_unknown(std::string_view name) const {
    if (is_function(name)) text_.fail(name, quote(name) + " is a function, so a '(' must follow it");
    std::vector<std::string> names;
    for (const auto& entry : parameters_) names.emplace_back(entry.first);
    for (const auto& entry : definitions_) {
      if (!entry.first.empty()) names.emplace_back(entry.first);
    }
    for (const auto& entry : variables()) {
      if (entry.second.serves(kind_)) names.emplace_back(entry.first);
    }
    text_.fail(name, fmt::format("unknown name {}, which is not in \"params\"; the nearest is {}",
                                 quote(name), quote(nearest_name(name, names))));
  }

  Graph& graph_;
  const Text& text_;
  forcelink_kind kind_;
  Quantity quantity_;
  std::map<std::string_view, std::size_t> parameters_;
  std::map<std::string_view, Definition> definitions_;
  std::set<std::string> used_;
};

}  // namespace

bool is_reserved(std::string_view name, forcelink_kind kind) {
  return name == variable_name(kind) || name == "r" || name == "dv" || name == "rnd";
}

Id resolve(Graph& graph, const Text& text, forcelink_kind kind, Quantity quantity,
           const std::vector<std::string>& parameters, std::set<std::string>& used) {
  return Resolver(graph, text, kind, quantity, parameters).value(used);
}

}  // namespace forcelink::formula
