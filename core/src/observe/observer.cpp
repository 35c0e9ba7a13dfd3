#include "observe/observer.hpp"

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "system/arguments.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"
#include "text/names.hpp"

namespace forcelink::observing {
namespace {

/// The quantities that are formulas of the measured ones.
const std::map<std::string, std::string>& derived_names() {
  static const std::map<std::string, std::string> table = [] {
    std::map<std::string, std::string> names = {
        {"q", "charge"},
        {"kinetic_energy", "inertia_unit*mass*(vx^2 + vy^2 + vz^2)/2"},
        {"temperature", "2*kinetic_energy/(translational_freedoms*boltzmann)"}};
    for (const char* const axes : {"xx", "yy", "zz", "xy", "xz", "yz"})
      names[fmt::format("pressure_{}", axes)] =
          fmt::format("pressure_unit*(inertia_unit*mass*v{}*v{} + virial_{})", axes[0], axes[1], axes);
    for (const auto& [axis, virials] : {std::pair{'x', "xx*vx + virial_xy*vy + virial_xz"},
                                        {'y', "xy*vx + virial_yy*vy + virial_yz"},
                                        {'z', "xz*vx + virial_yz*vy + virial_zz"}})
      names[fmt::format("heat_flux_{}", axis)] =
          fmt::format("(kinetic_energy + energy)*v{} + virial_{}*vz", axis, virials);
    for (auto& [name, text] : names) {
      for (std::size_t at = 0; (at = text.find("vx", at)) != std::string::npos; at += 11)
        text.replace(at, 2, "peculiar_vx");
    }
    names["peculiar_vx"] = "vx";
    return names;
  }();
  return table;
}

const std::map<std::string, Input::Source> pair_names = {{"r", Input::Source::distance},
                                                         {"dx", Input::Source::x},
                                                         {"dy", Input::Source::y},
                                                         {"dz", Input::Source::z}};

const std::map<std::string, std::string> relative_velocities = {{"dvx", "vx"}, {"dvy", "vy"}, {"dvz", "vz"}};

/// An ArgumentError begins with a key of the definition at `place`.
[[noreturn]] void fail_in(const std::string& place, const InputError& error) {
  throw InputError(place + (dynamic_cast<const ArgumentError*>(&error) != nullptr ? "." : ": ") +
                   error.what());
}

}  // namespace

void Observer::forget_step() {
  computed_.clear();
  frame_.forget_step();
}

void Observer::forget_all() {
  computed_.clear();
  frame_.forget_all();
}

void Observer::require_new(const std::string& name) {
  if (!is_identifier(name) || name.ends_with("_i") || name.ends_with("_j"))
    throw InputError(quote(name) + " is not a name that a formula can use here");
  if (definitions_.contains(name))
    throw InputError(fmt::format("there is a quantity called {} already", quote(name)));
  if (std::ranges::count(frame_.names(), name) > 0 || derived_names().contains(name) || is_built_in(name) ||
      name == "pi")
    throw InputError(quote(name) + " is built in, or is a variable's name; choose another");
}

std::vector<std::string> Observer::define(const std::string& name, const Quantity& quantity,
                                          const Numbers& params, Planner planner) {
  const auto check_params = [&](const formula::Expression& expression) {
    for (const auto& entry : params) {
      if (std::ranges::count(expression.names(), entry.first) == 0)
        throw ArgumentError("params", "the formula does not depend on the parameter " + quote(entry.first));
    }
  };
  if (const auto* text = std::get_if<std::string>(&quantity)) check_params(parsed("formula", *text));
  if (const auto* sum = std::get_if<NeighborSum>(&quantity)) {
    check_params(parsed("sum", sum->formula));
    check_positive("cutoff", sum->cutoff);
  }
  if (const auto* total = std::get_if<GroupTotal>(&quantity)) {
    check_params(parsed("formula", total->formula));
    if (total->reduction == Reduction::density) throw InputError("a group has no volume, and so no density");
  }

  std::shared_ptr<const ForcePlan> plugin = planner ? planner() : nullptr;
  std::vector<std::string> names = plugin ? names_given_by(name, *plugin) : std::vector{name};
  for (const std::string& each : names) require_new(each);
  const auto definition = std::make_shared<Definition>(
      Definition{name, quantity, params, std::move(planner), std::move(plugin), frame_.now().dt});
  for (const std::string& each : names) definitions_[each] = definition;
  return names;
}

Values Observer::mask(const std::string& set) {
  if (!is_changing(set)) return frame_.mask(set);
  try {
    return evaluate("where", conditions_.at(set));
  } catch (const InputError& error) {
    fail_in("sets." + set, error);
  }
}

const formula::Expression& Observer::parsed(const std::string& argument, const std::string& text) {
  return expressions_.try_emplace({argument, text}, argument, text).first->second;
}

std::optional<Values> Observer::find(const std::string& name) {
  std::optional<Values> values;
  if (!computed_.contains(name) && definitions_.contains(name)) compute(*definitions_.at(name));
  if (const Situation& now = frame_.now();
      name == "peculiar_vx" && now.shear_rate != 0 && !computed_.contains(name))
    computed_[name] = evaluate(
        name, "vx - rate*(y - middle)",
        {{"rate", now.shear_rate}, {"middle", now.box.origin[1] + edges(now.box).times({0.5, 0.5, 0.5}).y}});
  if (!computed_.contains(name) && derived_names().contains(name))
    computed_[name] = evaluate(name, derived_names().at(name));
  if (computed_.contains(name)) {
    values = computed_.at(name);
  } else if (const auto number = frame_.constant(name)) {
    values = Values::constant(*number);
  } else {
    values = frame_.measured(name);
  }
  if (!values) return frame_.given(name);
  frame_.note_built_in(name);
  return values;
}

std::optional<Values> Observer::find_as_attribute(const std::string& name) {
  const bool is_ours =
      definitions_.contains(name) || name.starts_with("velocity_") || name.starts_with("position_");
  std::optional<Values> values = is_ours ? std::nullopt : frame_.given(name);
  if (!values) return find(name);
  if (derived_names().contains(name) || std::ranges::count(frame_.names(), name) > 0)
    frame_.note_built_in(name);
  return values;
}

void Observer::fail_unknown(const formula::Expression& expression, const std::string& name,
                            const Numbers& params) {
  std::vector<std::string> names = frame_.names();
  names.insert(names.end(), {"mass", "charge", "type", "id", "molecule"});
  for (const auto& entry : derived_names()) names.push_back(entry.first);
  for (const auto& entry : definitions_) names.push_back(entry.first);
  for (const auto& entry : params) names.push_back(entry.first);
  expression.fail(fmt::format("{} is no quantity, attribute or parameter; the nearest is {}", quote(name),
                              quote(nearest_name(name, names))));
}

Values Observer::run(const formula::Expression& expression,
                     const std::function<Input(const std::string&)>& bind, const Cells* cells) {
  BoundFormula bound{expression.program()};
  Input* input = bound.inputs;
  for (const std::string& name : expression.names()) *input++ = bind(name);
  for (const double constant : expression.constants()) *input++ = {Values::constant(constant).column};
  if (cells == nullptr &&
      std::none_of(bound.inputs, input, [](const Input& each) { return each.column.data != nullptr; }))
    return Values::constant(bound({}));

  const auto results = frame_.device().take<double>(frame_.count());
  frame_.device().run(frame_.count(),
                      cells != nullptr ? AnalysisDevice::Work(SumOverNeighbors{bound, *cells, results.get()})
                                       : Evaluate{bound, results.get()});
  return {{results.get()}, results};
}

Values Observer::evaluate(const std::string& argument, const std::string& text, const Numbers& params) {
  const formula::Expression& expression = parsed(argument, text);
  const auto values_of_name = [&](const std::string& name) {
    if (params.contains(name)) return Values::constant(params.at(name));
    std::optional<Values> found =
        name.ends_with("_i") ? find_as_attribute(name.substr(0, name.size() - 2)) : std::nullopt;
    if (!found) found = find(name);
    if (!found) fail_unknown(expression, name, params);
    return *found;
  };
  if (expression.is_name()) return values_of_name(expression.names()[0]);
  return run(expression, [&](const std::string& name) { return Input{values_of_name(name).column}; });
}

Values Observer::combine(const std::string& text, const std::map<std::string, Values>& values) {
  return run(parsed("", text), [&](const std::string& name) { return Input{values.at(name).column}; });
}

Bins Observer::only(const Values& condition, const Bins& bins) {
  if (condition.column.data == nullptr && condition.column.constant != 0) return bins;
  return {combine("condition ? bin : -1", {{"condition", condition}, {"bin", bins.of_particle}}), bins.count};
}

std::vector<double> Observer::download(const Values& values) {
  if (values.column.data == nullptr) return std::vector(frame_.count(), values.column.constant);
  const Values dense = values.column.stride == 1 ? values : combine("value", {{"value", values}});
  return frame_.device().download(dense.column.data, frame_.count());
}

void Observer::compute(Definition& definition) {
  if (definition.is_under_way) throw InputError(quote(definition.name) + " is defined in terms of itself");
  definition.is_under_way = true;
  const std::unique_ptr<bool, void (*)(bool*)> guard(&definition.is_under_way,
                                                     [](bool* flag) { *flag = false; });
  try {
    if (const auto* text = std::get_if<std::string>(&definition.quantity)) {
      computed_[definition.name] = evaluate("formula", *text, definition.params);
    } else if (const auto* sum = std::get_if<NeighborSum>(&definition.quantity)) {
      computed_[definition.name] = sum_over_neighbors(*sum, definition.params);
    } else if (const auto* total = std::get_if<GroupTotal>(&definition.quantity)) {
      computed_[definition.name] = total_over_group(*total, definition.params);
    } else {
      const std::vector<Values> outputs = run_plugin(definition);
      for (std::size_t k = 0; const std::string& name : names_given_by(definition.name, *definition.plan))
        computed_[name] = outputs[k++];
    }
  } catch (const InputError& error) {
    fail_in("quantities." + definition.name, error);
  }
}

SortedCells Observer::cells_for(const std::string& over, double cutoff) {
  if (const double width = least_width(frame_.now().box); cutoff > width / 2)
    throw ArgumentError(
        "cutoff", fmt::format("{} is more than half the least width of the box, {:.6g}", cutoff, width));
  return frame_.cells(mask(over), cutoff);
}

Input Observer::of_pair(const std::string& name, const Values& values, Input::Source source) {
  const double rate = frame_.now().shear_rate;
  if (rate == 0 || (name != "vx" && name != "velocity_x")) return {values.column, source};
  const double share = source == Input::Source::difference ? 1 : source == Input::Source::own ? 0.5 : -0.5;
  return {evaluate("sum", "peculiar_vx").column, source, float(share * rate)};
}

Values Observer::sum_over_neighbors(const NeighborSum& sum, const Numbers& params) {
  const formula::Expression& expression = parsed("sum", sum.formula);
  const auto bind = [&](const std::string& given) -> Input {
    if (params.contains(given)) return {Values::constant(params.at(given)).column};
    if (pair_names.contains(given)) return {{}, pair_names.at(given)};
    if (given == "cutoff") return {Values::constant(sum.cutoff).column};
    if (relative_velocities.contains(given))
      return of_pair(relative_velocities.at(given), evaluate("sum", relative_velocities.at(given)),
                     Input::Source::difference);
    if (const auto number = frame_.constant(given)) return {Values::constant(*number).column};
    const std::string name = given == "qi" ? "charge_i" : given == "qj" ? "charge_j" : given;
    if (!name.ends_with("_i") && !name.ends_with("_j")) {
      if (find(name)) expression.fail(fmt::format("a pair has two particles, so write {0}_i or {0}_j", name));
      fail_unknown(expression, name, params);
    }
    const std::string stem = name.substr(0, name.size() - 2);
    const std::optional<Values> values = find_as_attribute(stem);
    if (!values) fail_unknown(expression, stem, params);
    return of_pair(stem, *values, name.ends_with("_i") ? Input::Source::own : Input::Source::other);
  };
  const SortedCells sorted = cells_for(sum.over, sum.cutoff);
  return run(expression, bind, &sorted.cells);
}

Values Observer::total_over_group(const GroupTotal& total, const Numbers& params) {
  Bins groups;
  if (total.within != "all") {
    const auto found = frame_.groups(total.within);
    if (!found)
      throw ArgumentError("within", fmt::format(R"({} is not "molecule", "type", "all" or an attribute)",
                                                quote(total.within)));
    groups = {found->first, found->second};
  }
  const std::vector values = {evaluate("formula", total.formula, params)};
  const std::vector<double> table =
      reduce(frame_, total.reduction, values, only(mask(total.set), groups)).values[0];
  if (groups.count == 1) return Values::constant(table[0]);
  const auto on_device = frame_.device().upload(table);
  const auto results = frame_.device().take<double>(frame_.count());
  frame_.device().run(frame_.count(), Spread{groups.of_particle.column, on_device.get(), results.get()});
  return {{results.get()}, results};
}

}  // namespace forcelink::observing
