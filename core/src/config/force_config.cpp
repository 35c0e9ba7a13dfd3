#include "config/force_config.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "builder/files.hpp"
#include "config/json_values.hpp"
#include "config/matrix_config.hpp"
#include "config/ramp_config.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Path = std::filesystem::path;

/// Empty if the key is left out, and only then: to Simulation, an empty name or formula is one not given.
std::string read_optional_text(const JsonCursor& entry, const std::string& key, std::string_view what) {
  const std::optional<JsonCursor> value = entry.find(key);
  if (!value) return {};
  if (!value->is_string() || value->string().empty()) value->fail_expected(what);
  return value->string();
}

std::string read_component(const JsonCursor& component) {
  if (component.is_number()) return fmt::format("{}", component.number());
  if (!component.is_string() || component.string().empty()) component.fail_expected("a formula or a number");
  if (component.string().find(';') != std::string::npos) {
    component.fail(
        R"(a component cannot have definitions; write all three in one string, as in "a*x, a*y, 0; a = 2*t")");
  }
  return component.string();
}

/// A field's may be an array of its three components.
std::string read_force_formula(const JsonCursor& entry) {
  const std::optional<JsonCursor> components = entry.find("force_formula");
  if (!components || !components->is_array()) return read_optional_text(entry, "force_formula", "a formula");
  components->expect_size(3);
  return fmt::format("{}", fmt::join(components->map(read_component), ", "));
}

std::variant<std::string, Member> read_force_name(const JsonCursor& entry) {
  std::string name = read_optional_text(entry, "force", "the name of a force");
  const std::optional<JsonCursor> model = entry.find("model");
  if (!model) return name;
  if (model->is_number()) return Member{name, static_cast<std::size_t>(model->whole_number(0, SIZE_MAX))};
  return Member{name, read_optional_text(entry, "model", "a model's name or index")};
}

Constants read_constants(const JsonCursor& entry) {
  Constants result;
  const std::optional<JsonCursor> constants = entry.find("constants");
  if (!constants) return result;
  for (const std::string& name : constants->keys()) {
    // The spelling decides, as in C++. Were 2.0 an integer, 1 / WIDTH would be 0 without a word.
    const JsonCursor value = constants->at(name);
    if (value.is_boolean()) {
      result[name] = value.boolean();
    } else if (value.is_integer()) {
      result[name] = value.integer();
    } else if (value.is_number()) {
      result[name] = value.number();
    } else {
      value.fail_expected("a number, true or false");
    }
  }
  return result;
}

ForceChoice read_choice(const JsonCursor& entry, const Path& folder) {
  if (entry.find("energy_formula") || entry.find("force_formula")) {
    refuse_keys(entry, {"force", "model", "source", "source_text", "constants"},
                "does not go with a formula; to add two forces, give each an entry of its own");
    return Formula{read_optional_text(entry, "energy_formula", "a formula"), read_force_formula(entry)};
  }
  if (entry.find("source_text")) {
    refuse_keys(entry, {"source"}, R"(does not go with "source_text")");
    return Source{folder / "source_text", read_force_name(entry), read_constants(entry),
                  read_optional_text(entry, "source_text", "a plugin's source")};
  }
  if (const auto source = entry.find("source")) {
    return Source{source->path(folder), read_force_name(entry), read_constants(entry)};
  }
  if (!entry.find("force")) {
    entry.fail(R"(no force is given: expected "force", "source", "energy_formula" or "force_formula")");
  }
  refuse_keys(entry, {"constants"}, R"(goes with "source"; a built plugin takes "params")");
  return std::visit([](const auto& name) -> ForceChoice { return name; }, read_force_name(entry));
}

Value read_value(const JsonCursor& value, const Path& folder) {
  if (value.is_boolean()) return value.boolean();
  if (value.is_number()) return value.number();
  if (std::optional<PerPair> matrix = read_matrix(value)) return std::move(*matrix);
  if (value.is_array()) return value.map([](const JsonCursor& element) { return element.number(); });
  if (is_object(value)) return read_ramp(value);
  if (!value.is_string())
    value.fail_expected("a number, true, false, an array of numbers, a string, a ramp or a matrix of types");
  if (value.string().find('\0') != std::string::npos) value.fail_expected("text with no null character");
  return {value.string(), folder};
}

Mean read_mean(const JsonCursor& mix, const std::string& parameter) {
  if (is_object(mix))
    return static_cast<Mean>(read_choice(mix.at(parameter), "mean", {"arithmetic", "geometric"}));
  if (!mix.is_string()) mix.fail_expected("the name of a rule, or an object with a mean for each parameter");
  const bool geometric = read_choice(mix, "rule", {"lorentz_berthelot", "geometric"}) == 1;
  if (geometric || parameter == "epsilon") return Mean::geometric;
  if (parameter == "sigma") return Mean::arithmetic;
  mix.fail(fmt::format(
      R"(lorentz_berthelot knows only sigma and epsilon; name each parameter's mean, as in {{{}: "geometric"}})",
      quote(parameter)));
}

/// Turns parameters by type into types by parameter.
void read_per_type(const JsonCursor& per_type, const std::optional<JsonCursor>& mix, Parameters& params) {
  std::map<std::string, PerType> mixed;
  const std::vector<std::string> types = per_type.keys();
  for (const std::string& type : types) {
    for (const std::string& name : per_type.at(type).keys()) {
      const JsonCursor value = per_type.at(type).at(name);
      if (params.contains(name)) value.fail(R"(is in "params" too; give it in one place)");
      mixed[name].values[type] = read_ramp(value);
    }
  }
  if (mixed.empty()) per_type.fail(R"(no parameter is given; expected one such as {"A": {"sigma": 1}})");

  std::vector<std::string> names;
  for (const auto& [name, parameter] : mixed) {
    names.push_back(name);
    for (const std::string& type : types) {
      if (!parameter.values.contains(type))
        per_type.at(type).fail(fmt::format("the key {} is missing, and another type has it", quote(name)));
    }
  }
  if (mix && is_object(*mix)) mix->allow_keys(names);
  for (auto& [name, parameter] : mixed) {
    parameter.mean = mix ? read_mean(*mix, name) : Mean::none;
    params[name] = std::move(parameter);
  }
}

}  // namespace

std::vector<Path> ForceConfig::possible_inputs() const {
  std::vector<Path> files;
  if (!coeffs_file.empty()) files.push_back(coeffs_file);
  if (const auto* const source = std::get_if<Source>(&force); source != nullptr && !source->text)
    files.push_back(source->file);
  for (const auto& [name, value] : params) {
    if (const auto* const text = std::get_if<std::string>(&value.content))
      files.push_back(value.folder / builder::utf8_path(*text));
  }
  return files;
}

void ForceConfig::read_through(const std::shared_ptr<ForceInputs>& inputs) {
  if (auto* const source = std::get_if<Source>(&force)) source->inputs = inputs;
  for (auto& [name, value] : params) value.inputs = inputs;
}

Parameters read_params(const JsonCursor& params, const Path& folder) {
  Parameters values;
  for (const std::string& name : params.keys()) values[name] = read_value(params.at(name), folder);
  return values;
}

ForceChoice read_plugin(const JsonCursor& entry, const Path& folder) {
  std::string name = read_optional_text(entry, "plugin", "the name of an observable");
  if (!entry.find("source") && !entry.find("source_text")) {
    refuse_keys(entry, {"constants"}, R"(goes with "source"; a built plugin takes "params")");
    return name;
  }
  Source source = std::get<Source>(read_choice(entry, folder));
  source.force = std::move(name);
  return source;
}

ForceConfig read_force(const JsonCursor& entry, const Path& folder, bool must_mix) {
  ForceConfig potential{read_choice(entry, folder)};
  if (const auto params = entry.find("params")) potential.params = read_params(*params, folder);
  if (entry.find("per_type") || entry.find("mix")) {
    const JsonCursor per_type = entry.at("per_type");
    read_per_type(per_type, must_mix ? entry.at("mix") : entry.find("mix"), potential.params);
  }
  return potential;
}

}  // namespace forcelink
