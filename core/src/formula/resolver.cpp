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

using Variables = std::map<std::string_view, Variable>;

constexpr int max_field_attributes = 16;

/// The place of `inputs` among the graph's listed ones. They are added if they are new.
int list(Graph& graph, const std::vector<ListedInput>& inputs) {
  std::vector<ListedInput>& listed = graph.listed_inputs;
  const auto place = std::ranges::find(listed, inputs[0]) - listed.begin();
  if (place == std::ssize(listed)) listed.insert(listed.end(), inputs.begin(), inputs.end());
  return static_cast<int>(place);
}

template <int slot> Id numbered_input(Graph& g) { return g.field_input(slot); }

template <int axis> Id unwrapped(Graph& g) {
  const int shift = FORCELINK_FIELD_INPUTS + list(g, std::vector(3, ListedInput{FORCELINK_IMAGE_SHIFT, ""}));
  const Id position = g.field_input(FORCELINK_FIELD_POSITION + axis);
  return g.add(position, g.field_input(shift + axis));
}

const Variables& field_variables() {
  static const Variables table = {{"x", {numbered_input<FORCELINK_FIELD_POSITION>}},
                                  {"y", {numbered_input<FORCELINK_FIELD_POSITION + 1>}},
                                  {"z", {numbered_input<FORCELINK_FIELD_POSITION + 2>}},
                                  {"xu", {unwrapped<0>}},
                                  {"yu", {unwrapped<1>}},
                                  {"zu", {unwrapped<2>}},
                                  {"vx", {numbered_input<FORCELINK_FIELD_VELOCITY>}},
                                  {"vy", {numbered_input<FORCELINK_FIELD_VELOCITY + 1>}},
                                  {"vz", {numbered_input<FORCELINK_FIELD_VELOCITY + 2>}},
                                  {"mass", {numbered_input<FORCELINK_FIELD_MASS>}},
                                  {"charge", {numbered_input<FORCELINK_FIELD_CHARGE>}},
                                  {"q", {numbered_input<FORCELINK_FIELD_CHARGE>}},
                                  {"t", {numbered_input<FORCELINK_FIELD_TIME>}},
                                  {"pi", {[](Graph& g) { return g.literal(std::numbers::pi); }}},
                                  {"dt", {[](Graph& g) { return g.setting(dt_setting); }}}};
  return table;
}

bool is_only_for_forces(std::string_view variable) {
  return variable == "dv" || variable == "rnd" || variable == "vx" || variable == "vy" || variable == "vz";
}

/// Those of pairs and of bonded groups.
const Variables& group_variables() {
  const auto angle = [](Graph& g) { return g.input(Operation::angle); };
  static const Variables table = {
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

const Variables& variables(forcelink_kind kind) {
  return kind == FORCELINK_KIND_FIELD ? field_variables() : group_variables();
}

class Resolver {
 public:
  Resolver(Graph& graph, const Text& text, forcelink_kind kind, Quantity quantity,
           const std::vector<std::string>& parameters)
      : graph_(graph), text_(text), kind_(kind), quantity_(quantity) {
    for (std::size_t k = 0; k < parameters.size(); ++k) parameters_.emplace(parameters[k], k);
    for (Statement& statement : parse(text, kind == FORCELINK_KIND_FIELD && quantity == Quantity::force)) {
      const std::string_view name = statement.name;
      if (quantity != Quantity::observable && is_reserved(name, kind))
        text.fail(name, quote(name) + " is built in and cannot be defined");
      if (parameters_.contains(name)) text.fail(name, quote(name) + " is already a parameter");
      if (definitions_.contains(name)) text.fail(name, quote(name) + " is defined twice");
      definitions_.emplace(name, Definition{std::move(statement)});
    }
  }

  std::vector<Id> value(std::set<std::string>& used) {
    std::vector<Id> result = build(definitions_.at(""), 0);
    used.merge(used_);
    for (auto& entry : definitions_) build(entry.second, 0);  // those that nothing uses can be wrong too
    return result;
  }

 private:
  struct Definition {
    Statement statement;  // whose nesting grows to include that of the definitions it uses
    bool started = false;
    std::vector<Id> components{};  // empty until it is built
  };

  const std::vector<Id>& build(Definition& definition, int nesting) {
    if (!definition.components.empty()) return definition.components;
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
    return definition.components = std::move(stack);
  }

  Id look_up(const Step& step, Statement& user, int nesting) {
    const std::string_view name = step.name;
    if (const auto found = definitions_.find(name); found != definitions_.end()) {
      Definition& definition = found->second;
      if (definition.started && definition.components.empty())
        text_.fail(name, quote(name) + " is defined in terms of itself");
      const int inside = nesting + step.nesting + 1;
      if (inside + definition.statement.nesting > max_nesting) {
        text_.fail(name,
                   fmt::format("with its definitions, the formula is nested more than {} deep", max_nesting));
      }
      const Id result = build(definition, inside)[0];
      user.nesting = std::max(user.nesting, step.nesting + 1 + definition.statement.nesting);
      return result;
    }
    used_.emplace(name);
    if (const auto found = parameters_.find(name); found != parameters_.end()) {
      return graph_.setting(first_parameter_setting + found->second);
    }
    if (quantity_ == Quantity::observable && name != "pi")
      return graph_.field_input(list(graph_, {{FORCELINK_OF_I, std::string(name)}}));
    const auto variable = variables(kind_).find(name);
    if (variable == variables(kind_).end())
      return kind_ == FORCELINK_KIND_FIELD ? own_attribute(name) : attribute(name);
    if (!variable->second.serves(kind_)) {
      text_.fail(name,
                 fmt::format("{} formulas have no {}; {}", kind_name(kind_), quote(name),
                             name == "cutoff" ? "give the value in \"params\""
                                              : "write this one in terms of " + quote(variable_name(kind_))));
    }
    if (quantity_ == Quantity::energy && is_only_for_forces(name)) {
      text_.fail(name,
                 fmt::format("an energy cannot depend on {}; use it in \"force_formula\"", quote(name)));
    }
    return variable->second.build(graph_);
  }

  /// As in diameter_i.
  Id attribute(std::string_view name) {
    if (!is_radial(kind_) || name.size() < 3 || !(name.ends_with("_i") || name.ends_with("_j")))
      fail_unknown(name);
    const std::string stem(name.substr(0, name.size() - 2));
    const int place = list(graph_, {{FORCELINK_OF_I, stem}, {FORCELINK_OF_J, stem}});
    if (place == 2 * bytecode::max_attributes)
      text_.fail(
          name, fmt::format("a formula can read {} attributes, and a plugin more", bytecode::max_attributes));
    return graph_.input(Operation(int(Operation::first_i) + place + (name.ends_with("_j") ? 1 : 0)));
  }

  /// The same in a field, which has no particle j.
  Id own_attribute(std::string_view name) {
    if (group_variables().contains(name) || name.ends_with("_j")) {
      text_.fail(
          name,
          fmt::format(
              R"(field formulas have no {}; write this one in terms of x, y and z, or give a pair force "between", "from" or "wall")",
              quote(name)));
    }
    if (name.size() < 3 || !name.ends_with("_i")) fail_unknown(name);
    const int place = list(graph_, {{FORCELINK_OF_I, std::string(name.substr(0, name.size() - 2))}});
    if (std::ranges::count(graph_.listed_inputs, FORCELINK_OF_I, &ListedInput::role) > max_field_attributes)
      text_.fail(name, fmt::format("a field's formula can read {} attributes, and a plugin more",
                                   max_field_attributes));
    return graph_.field_input(FORCELINK_FIELD_INPUTS + place);
  }

  [[noreturn]] void fail_unknown(std::string_view name) const {
    if (is_function(name)) text_.fail(name, quote(name) + " is a function, so a '(' must follow it");
    std::vector<std::string> names;
    for (const auto& entry : parameters_) names.emplace_back(entry.first);
    for (const auto& entry : definitions_) {
      if (!entry.first.empty()) names.emplace_back(entry.first);
    }
    for (const auto& entry : variables(kind_)) {
      if (entry.second.serves(kind_)) names.emplace_back(entry.first);
    }
    const std::string attribute_hint =
        kind_ == FORCELINK_KIND_FIELD ? ", and an attribute is written " + quote(std::string(name) + "_i")
                                      : "";
    text_.fail(name, fmt::format("unknown name {}, which is not in \"params\"; the nearest is {}{}",
                                 quote(name), quote(nearest_name(name, names)), attribute_hint));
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
  if (kind == FORCELINK_KIND_FIELD) return name == "x" || name == "y" || name == "z";
  return name == variable_name(kind) || name == "r" || name == "dv" || name == "rnd";
}

std::vector<Id> resolve(Graph& graph, const Text& text, forcelink_kind kind, Quantity quantity,
                        const std::vector<std::string>& parameters, std::set<std::string>& used) {
  return Resolver(graph, text, kind, quantity, parameters).value(used);
}

}  // namespace forcelink::formula
