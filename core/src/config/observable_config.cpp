#include "config/observable_config.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "config/json_values.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// In the order of Reduction.
const std::vector<std::string> reductions = {"sum", "mean", "least", "greatest", "density"};

Reduction reduction_named(const std::string& key) {
  return Reduction(std::ranges::find(reductions, key) - reductions.begin());
}

std::string set_at(const JsonCursor& entry, const char* key) {
  const std::optional<JsonCursor> set = entry.find(key);
  return set ? set->name() : "all";
}

std::size_t read_bins(const JsonCursor& entry) {
  return entry.at("bins").whole_number(1, Observable::max_bins);
}

ValueRange read_range(const JsonCursor& entry, const char* key) {
  return {read_formula(entry.at(key)), entry.at("from").number(), entry.at("to").number(), read_bins(entry)};
}

Axis read_axis(const JsonCursor& axis) {
  axis.allow_keys({"along", "radius", "value", "sweep", "bins", "center", "from", "to", "values"});
  const std::string kind = axis.one_of_keys({"along", "radius", "value", "sweep"});
  if (kind == "along") {
    axis.allow_keys({"along", "bins"});
    return Along{read_choice(axis.at("along"), "axis", {"x", "y", "z"}), read_bins(axis)};
  }
  if (kind == "value") {
    axis.allow_keys({"value", "from", "to", "bins"});
    return read_range(axis, "value");
  }
  if (kind == "sweep") {
    axis.allow_keys({"sweep", "values"});
    return Sweep{axis.at("sweep").string(),
                 axis.at("values").map([](const JsonCursor& value) { return value.number(); })};
  }
  axis.allow_keys({"radius", "bins", "center"});
  Radius radius{read_positive(axis.at("radius")), read_bins(axis)};
  if (const auto center = axis.find("center")) {
    if (center->size() != 2) center->expect_size(3);
    radius.center = {read_formula(center->at(0)), read_formula(center->at(1)),
                     center->size() == 3 ? read_formula(center->at(2)) : "0"};
  }
  return radius;
}

std::size_t read_interaction_number(const JsonCursor& entry, const std::vector<std::string>& interactions) {
  const std::optional<JsonCursor> which = entry.find("interaction");
  if (!which && interactions.size() != 1)
    entry.fail(R"(there is more than one interaction, or none, so it needs an "interaction")");
  return !which               ? 0
         : which->is_number() ? which->whole_number()
                              : read_choice(*which, "interaction", interactions);
}

}  // namespace

std::string read_formula(const JsonCursor& value) {
  if (!value.is_number() && !value.is_string()) value.fail_expected("a formula");
  return value.is_number() ? fmt::to_string(value.number()) : value.string();
}

QuantityConfig read_quantity(const std::string& name, const JsonCursor& entry,
                             const std::filesystem::path& folder) {
  if (!is_object(entry)) return {name, read_formula(entry), {}, entry.place()};
  entry.allow_keys({"formula", "sum", "mean", "least", "greatest", "cutoff", "over", "within", "of", "plugin",
                    "source", "source_text", "constants", "params"});
  const std::optional<JsonCursor> params = entry.find("params");
  QuantityConfig result{name, {}, params ? read_params(*params, folder) : Parameters(), entry.place()};
  if (entry.find("plugin") || entry.find("source") || entry.find("source_text")) {
    entry.allow_keys({"plugin", "source", "source_text", "constants", "params", "cutoff", "over"});
    const std::optional<JsonCursor> cutoff = entry.find("cutoff");
    result.quantity =
        FromPlugin{read_plugin(entry, folder), cutoff ? std::optional(read_positive(*cutoff)) : std::nullopt,
                   set_at(entry, "over")};
    return result;
  }
  const std::string key = entry.one_of_keys({"formula", "sum", "mean", "least", "greatest"});
  if (key == "formula") {
    entry.allow_keys({"formula", "params"});
    result.quantity = read_formula(entry.at(key));
  } else if (key == "sum" && !entry.find("within")) {
    entry.allow_keys({"sum", "cutoff", "over", "within", "params"});
    result.quantity =
        NeighborSum{read_formula(entry.at(key)), read_positive(entry.at("cutoff")), set_at(entry, "over")};
  } else {
    entry.allow_keys({key, "within", "of", "params"});
    result.quantity = GroupTotal{reduction_named(key), read_formula(entry.at(key)),
                                 entry.at("within").string(), set_at(entry, "of")};
  }
  return result;
}

ObservableConfig read_observable(const JsonCursor& entry, const std::vector<std::string>& interactions) {
  if (!is_object(entry)) return {Observable{.formula = read_formula(entry)}, entry.place()};
  entry.allow_keys({"sum", "mean", "least", "greatest", "density", "formula", "of", "where", "by", "params",
                    "histogram", "from", "to", "bins", "derivative", "wall_force", "wall_torque",
                    "interaction"});
  if (entry.find("derivative")) {
    entry.allow_keys({"derivative", "interaction"});
    return {EnergyDerivative{read_interaction_number(entry, interactions), entry.at("derivative").string()},
            entry.place()};
  }
  if (const char* const key = entry.find("wall_torque") ? "wall_torque" : "wall_force"; entry.find(key)) {
    entry.allow_keys({key, "interaction"});
    return {LoadOnWall{read_interaction_number(entry, interactions), entry.find("wall_torque").has_value(),
                       read_choice(entry.at(key), "axis", {"x", "y", "z"})},
            entry.place()};
  }

  Observable observable{.set = set_at(entry, "of")};
  if (entry.find("histogram")) {
    entry.allow_keys({"histogram", "from", "to", "bins", "of", "where", "params"});
    observable.values = {{"number", "1"}};
    observable.by = {read_range(entry, "histogram")};
  } else if (entry.find("formula") && std::ranges::none_of(reductions, [&](const std::string& key) {
               return entry.find(key).has_value();
             })) {
    entry.allow_keys({"formula", "params"});
  } else {
    refuse_keys(entry, {"from", "to", "bins", "interaction"},
                R"(goes with "histogram" or "derivative", or in an axis of "by")");
    const std::string key = entry.one_of_keys(reductions);
    const JsonCursor values = entry.at(key);
    observable.reduction = reduction_named(key);
    if (!is_object(values)) observable.values = {{key, read_formula(values)}};
    for (const std::string& name : is_object(values) ? values.keys() : std::vector<std::string>())
      observable.values[name] = read_formula(values.at(name));
    if (const auto by = entry.find("by"))
      observable.by = by->is_array() ? by->map(read_axis) : std::vector{read_axis(*by)};
  }
  if (const auto formula = entry.find("formula")) observable.formula = read_formula(*formula);
  if (const auto where = entry.find("where")) observable.where = read_formula(*where);
  if (const auto params = entry.find("params")) {
    for (const std::string& name : params->keys()) observable.params[name] = params->at(name).number();
  }
  return {observable, entry.place()};
}

}  // namespace forcelink
