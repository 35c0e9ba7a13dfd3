#include "config/attribute_config.hpp"

#include <algorithm>
#include <functional>
#include <numbers>

#include <fmt/format.h>

#include "config/json_values.hpp"
#include "system/attributes.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Keys = std::vector<std::string>;
using Numbers = std::vector<double>;
using Rule = AttributeConfig::Rule;

bool has_own_array(const std::string& name) { return name == "mass" || name == "charge"; }

std::size_t width_of(const AttributeConfig::Value& value) {
  if (const auto* const numbers = std::get_if<Numbers>(&value)) return numbers->size();
  return std::holds_alternative<AttributeConfig::RandomOrientation>(value) ? 4 : 1;
}

Keys component_names(const std::string& name, std::size_t width) {
  if (width == 4) return {orientation_names.begin(), orientation_names.end()};
  return width == 3 ? Keys{name + "_x", name + "_y", name + "_z"} : Keys{name};
}

Distribution read_distribution(const JsonCursor& value, const std::string& key, Distribution::Kind kind) {
  using enum Distribution::Kind;
  const bool has_tails = kind == normal || kind == lognormal;
  value.allow_keys(has_tails ? Keys{key, "min", "max"} : kind == uniform ? Keys{key} : Keys{key, "exponent"});
  const JsonCursor numbers = value.at(key);
  numbers.expect_size(2);
  Distribution result{kind, numbers.at(0).number(), numbers.at(1).number()};
  if (kind == lognormal || kind == power_law) read_positive(numbers.at(0));
  if (has_tails && result.second < 0) numbers.at(1).fail_expected("a standard deviation of 0 or more");
  if (!has_tails && result.second < result.first) numbers.fail("the lower end comes first");
  if (kind == power_law) result.exponent = value.at("exponent").number();
  if (const auto min = value.find("min")) result.min = min->number();
  if (const auto max = value.find("max")) result.max = max->number();
  if (result.max < result.min) value.at("max").fail(R"(is less than "min")");
  return result;
}

/// The key that says what kind of value an object is.
std::string read_kind(const JsonCursor& value, const Keys& kinds) {
  if (std::ranges::none_of(kinds, [&](const std::string& key) { return value.find(key).has_value(); })) {
    Keys all = kinds;
    all.insert(all.end(), {"min", "max", "exponent", "per_type"});
    value.allow_keys(all);  // reports a misspelt kind first
  }
  return value.one_of_keys(kinds);
}

AttributeConfig::Value read_value(const JsonCursor& value, const std::string& name) {
  if (name == "orientation" && !value.is_array()) {
    if (!value.is_string()) value.fail_expected(R"("random", or a quaternion as [w, x, y, z])");
    read_choice(value, "orientation", {"random"});
    return AttributeConfig::RandomOrientation{};
  }
  const bool is_scalar = has_own_array(name) || name == diameter_name;
  if ((value.is_array() && !is_scalar) || name == "spin" || name == "inertia") {
    value.expect_size(name == "orientation" ? 4 : 3);
    return value.map(std::mem_fn(&JsonCursor::number));
  }
  if (value.is_number()) return Numbers{value.number()};
  if (!is_object(value)) value.fail_expected(R"(a number, or a distribution such as {"uniform": [1, 2]})");

  const Keys kinds = {"uniform", "normal", "lognormal", "power_law", "density"};  // as in Distribution::Kind
  const std::string key = read_kind(value, kinds);
  if (key != "density") {
    return read_distribution(value, key,
                             static_cast<Distribution::Kind>(std::ranges::find(kinds, key) - kinds.begin()));
  }
  if (name != "mass") value.at(key).fail(R"(goes only with "mass")");
  value.allow_keys({key});
  return AttributeConfig::SphereMass{read_positive(value.at(key))};
}

std::vector<Rule> read_rules(const JsonCursor& value, const std::string& name) {
  if (!is_object(value) || !value.find("per_type")) return {{value.place(), {}, read_value(value, name)}};
  value.allow_keys({"per_type"});
  const JsonCursor types = value.at("per_type");
  std::vector<Rule> rules;
  for (const std::string& type : types.keys()) {
    const JsonCursor entry = types.at(type);
    rules.push_back({entry.place(), type, read_value(entry, name)});
    if (width_of(rules.back().value) != width_of(rules.front().value))
      entry.fail("either every type has a vector, or none");
  }
  if (rules.empty()) types.fail("expected at least one type");
  return rules;
}

/// The rule for each particle type, or null for a type that keeps its values.
std::vector<const Rule*> rules_by_type(const AttributeConfig& attribute, const Keys& types) {
  std::vector<const Rule*> rules(types.size(), attribute.rules[0].type ? nullptr : attribute.rules.data());
  for (const Rule& rule : attribute.rules) {
    if (!rule.type) continue;
    const auto found = std::ranges::find(types, *rule.type);
    if (found == types.end())
      rule.place.fail(fmt::format("there is no such type (there are {})", join_names(types)));
    rules[found - types.begin()] = &rule;
  }
  return rules;
}

/// The value for particle `i`. A value with fewer than four components fills the first elements.
std::array<double, 4> evaluate(const AttributeConfig::Value& value, const System& system, std::size_t i,
                               Draws draws) {
  if (const auto* const distribution = std::get_if<Distribution>(&value)) return {distribution->draw(draws)};
  if (const auto* const sphere = std::get_if<AttributeConfig::SphereMass>(&value)) {
    const auto diameters = system.attributes.find(diameter_name);
    if (diameters == system.attributes.end())
      throw ArgumentError("density", R"(the particles need a "diameter")");
    const double d = diameters->second[i];
    return {sphere->density * std::numbers::pi / 6 * d * d * d};
  }
  const auto* const numbers = std::get_if<Numbers>(&value);
  if (numbers == nullptr) return draw_orientation(draws, system.box.dimensions);
  std::array<double, 4> result{};
  std::ranges::copy(*numbers, result.begin());
  return result;
}

void apply(const AttributeConfig& attribute, System& system, std::uint64_t seed) {
  const Keys names = component_names(attribute.name, width_of(attribute.rules[0].value));
  const std::vector<const Rule*> rules = rules_by_type(attribute, system.type_names);
  std::vector<Numbers> columns;
  for (const std::string& name : names) columns.push_back(values_of(system, name));
  const bool is_new = std::ranges::any_of(columns, &Numbers::empty);
  for (Numbers& column : columns) column.resize(system.ids.size());

  const std::uint64_t key = attribute_key(seed, attribute.name);
  for (std::size_t i = 0; i < system.ids.size(); ++i) {
    if (const Rule* const rule = rules[system.types[i]]) {
      const auto numbers = rule->place.blame([&] { return evaluate(rule->value, system, i, {key, i}); });
      for (std::size_t k = 0; k < columns.size(); ++k) columns[k][i] = numbers[k];
    } else if (is_new) {
      attribute.place.member("per_type")
          .fail(fmt::format("type {} needs a value too", quote(system.type_names[system.types[i]])));
    }
  }
  if (has_own_array(attribute.name)) {
    (attribute.name == "mass" ? system.masses : system.charges) = std::move(columns[0]);
  } else {
    for (std::size_t k = 0; k < names.size(); ++k) system.attributes[names[k]] = std::move(columns[k]);
  }
}

}  // namespace

std::vector<AttributeConfig> read_attributes(const JsonCursor& attributes) {
  std::vector<AttributeConfig> result;
  // The keys are sorted, so "diameter" comes before "mass", and a vector before one of its components.
  for (const std::string& name : attributes.keys()) {
    const JsonCursor value = attributes.at(name);
    result.push_back({value.place(), name, read_rules(value, name)});
    if (has_own_array(name)) continue;
    for (const std::string& part : component_names(name, width_of(result.back().rules[0].value))) {
      if (const char* const problem = problem_with_attribute_name(part))
        value.fail(fmt::format("an attribute cannot be called {}: {}", quote(part), problem));
    }
  }
  return result;
}

std::vector<AttributeConfig> read_types_as_attributes(const JsonCursor& types) {
  std::vector<AttributeConfig> result = {{types.place(), "mass"}, {types.place(), "charge"}};
  Keys names;
  for (std::size_t index = 0; index < types.size(); ++index) {
    const JsonCursor entry = types.at(index);
    entry.allow_keys({"name", "mass", "charge"});
    const JsonCursor name = entry.at("name");
    if (std::ranges::count(names, name.name()) > 0)
      name.fail(fmt::format("two types are called {}", quote(name.name())));
    names.push_back(name.name());
    if (const auto mass = entry.find("mass")) {
      if (mass->number() < 0) mass->fail_expected("a mass of 0 or more");
      result[0].rules.push_back({name.place(), name.name(), Numbers{mass->number()}});
    }
    if (const auto charge = entry.find("charge"))
      result[1].rules.push_back({name.place(), name.name(), Numbers{charge->number()}});
  }
  std::erase_if(result, [](const AttributeConfig& attribute) { return attribute.rules.empty(); });
  return result;
}

void apply_attributes(const std::vector<AttributeConfig>& attributes, System& system, std::uint64_t seed) {
  for (const AttributeConfig& attribute : attributes) apply(attribute, system, seed);
}

}  // namespace forcelink
