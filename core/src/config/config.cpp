#include "config/config.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "config/json_file.hpp"
#include "config/json_values.hpp"
#include "config/output_section.hpp"
#include "config/override.hpp"
#include "system/digest.hpp"
#include "text/force_inputs.hpp"

namespace forcelink {
namespace {

constexpr std::uint64_t config_version = 1;

/// Of the triangles of the config's walls, so that a resumed run can compare them.
std::vector<std::uint64_t> digests_of_meshes(const Config& config) {
  std::vector<std::uint64_t> digests;
  for (const InteractionConfig* const entry : config.all_interactions()) {
    const auto* const wall = std::get_if<WallConfig>(&entry->scope);
    const auto* const mesh = wall != nullptr ? std::get_if<TriangleMesh>(&wall->wall.shape) : nullptr;
    if (mesh == nullptr) continue;
    Digest digest;
    for (const auto& corners : mesh->triangles) {
      for (const auto& [x, y, z] : corners)
        digest.add(std::bit_cast<std::uint64_t>(x), std::bit_cast<std::uint64_t>(y)),
            digest.add(std::bit_cast<std::uint64_t>(z));
    }
    digests.push_back(digest.bits);
  }
  return digests;
}

/// Lets every stage, and every dry run of a stage, see the forces' files as they were before the first step.
void share_force_inputs(Config& config) {
  const std::shared_ptr<ForceInputs> inputs = config.new_force_inputs();
  for (InteractionConfig& entry : config.interactions) entry.potential.read_through(inputs);
  for (StageConfig& stage : config.stages) {
    for (InteractionConfig& entry : stage.interactions) entry.potential.read_through(inputs);
    for (Event& event : stage.driving.driving.events) {
      ForceConfig test{event.test, event.params};
      test.read_through(inputs);
      event.test = test.force, event.params = test.params;
    }
  }
}

/// Returns the digests of the Coeffs sections that it has read.
std::map<std::string, std::string> read_keys(const JsonCursor& top, Config& config) {
  // The version is checked first, since a later version would explain any unknown keys.
  if (const auto version = top.find("version"); version && version->whole_number() != config_version) {
    version->fail(
        fmt::format("this forcelink reads version {}, not {}", config_version, version->whole_number()));
  }
  std::vector<std::string> keys = {"$schema",    "version", "units",       "plugins",     "system",
                                   "sets",       "exclude", "constraints", "rigid",       "interactions",
                                   "integrator", "steps",   "stages",      "seed",        "skin",
                                   "variables",  "biases",  "quantities",  "observables", "output"};
  keys.insert(keys.end(), DrivingConfig::keys.begin(), DrivingConfig::keys.end());
  top.allow_keys(keys);
  if (const auto schema = top.find("$schema"); schema && !schema->is_string())
    schema->fail_expected("a string");
  if (const auto units = top.find("units")) {
    const auto named = static_cast<Units>(read_choice(*units, "units", {"lj", "real", "metal", "si"}));
    if (config.system_is_given && named != config.units)
      units->fail("the system that is given has other units");
    config.units = named;
    config.units_are_stated = true;
  }
  if (const auto seed = top.find("seed")) config.seed = seed->whole_number();
  if (const auto skin = top.find("skin")) config.skin = skin->number();
  if (const auto plugins = top.find("plugins")) {
    config.plugins = plugins->map([&](const JsonCursor& path) { return path.path(config.folder); });
  }
  if (config.system_is_given) {
    refuse_keys(top, {"system"}, "a system is given beside the config");
  } else {
    config.system = read_system_config(top.at("system"), config.folder);
  }
  if (const auto sets = top.find("sets")) {
    for (const std::string& name : sets->keys()) config.sets.push_back(read_set(name, sets->at(name)));
  }
  if (const auto exclude = top.find("exclude")) config.exclusions = read_exclusions(*exclude);
  LammpsEntries lammps = config.lammps_entries();
  if (const auto constraints = top.find("constraints"))
    config.constraints = read_constraints(*constraints, lammps);
  if (const auto rigid = top.find("rigid")) config.rigid = read_rigid(*rigid);
  config.interactions = read_interactions(top, lammps);
  if (const auto variables = top.find("variables")) {
    for (const std::string& name : variables->keys())
      config.variables.push_back(read_variable(name, variables->at(name)));
  }
  config.biases = read_biases(top);
  config.stages = read_stages(top, lammps);
  lammps.check_bonded_weights(config.exclusions);
  for (const std::string& section : lammps.system_sections())
    config.system.file_options.ignore.push_back(section);
  if (const auto quantities = top.find("quantities")) {
    for (const std::string& name : quantities->keys())
      config.quantities.push_back(read_quantity(name, quantities->at(name), config.folder));
  }
  share_force_inputs(config);
  config.output = read_output(top, config);
  return lammps.digests();
}

/// Fills in the rest of `config` from its text and its overrides.
Config parsed(Config config) {
  nlohmann::json document = parse_json(config.text, config.name());
  for (const std::string& assignment : config.overrides) apply_override(document, assignment);
  const std::map<std::string, std::string> digests = read_keys(JsonCursor(document, config.top()), config);
  if (!digests.empty()) document["coeffs"] = digests;  // so that a resumed run compares them
  if (const auto meshes = digests_of_meshes(config); !meshes.empty())
    document["meshes"] = meshes;  // likewise
  // A path on the command line need not be UTF-8.
  config.json = document.dump(-1, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace);
  return config;
}

}  // namespace

SetConfig read_set(const std::string& name, const JsonCursor& set) {
  const std::vector<std::string> keys = {"types", "ids", "region", "where"};
  set.allow_keys(keys);
  const std::string key = set.one_of_keys(keys);
  const JsonCursor value = set.at(key);
  if (key == "types") return {name, OfTypes{value.map([](const JsonCursor& type) { return type.name(); })}};
  if (key == "ids") {
    return {name, WithIds{value.map([](const JsonCursor& id) {
              return static_cast<std::int64_t>(id.whole_number(0, INT64_MAX));
            })}};
  }
  if (key == "where") {
    if (!value.is_string() || value.string().empty()) value.fail_expected("a formula");
    return {.name = name, .condition = value.string()};
  }
  const auto [min, max] = read_region(value);
  return {name, InRegion{min, max}};
}

Exclusions read_exclusions(const JsonCursor& exclude) {
  std::array<bool, 3> chosen{};
  for (std::size_t index = 0; index < exclude.size(); ++index)
    chosen.at(read_choice(exclude.at(index), "exclusion", {"1-2", "1-3", "1-4"})) = true;
  return {chosen[0], chosen[1], chosen[2]};
}

std::vector<Constraint> read_constraints(const JsonCursor& constraints, LammpsEntries& lammps) {
  return constraints.map([&](const JsonCursor& entry) {
    entry.allow_keys({"bonds", "length", "angles", "angle", "lammps_style", "coeffs"});
    const std::string groups = entry.one_of_keys({"bonds", "angles"});
    const bool of_bonds = groups == "bonds";
    refuse_keys(entry, {of_bonds ? "angle" : "length"}, fmt::format(R"(does not go with "{}")", groups));
    const bool has_style = entry.find("lammps_style").has_value();
    has_style ? refuse_keys(entry, {"length", "angle"}, R"(does not go with "lammps_style")")
              : refuse_keys(entry, {"coeffs"}, R"(goes with "lammps_style")");
    return Constraint{
        of_bonds ? Bonded::bonds : Bonded::angles, entry.at(groups).name(),
        has_style ? lammps.read_rest_value(entry) : entry.at(of_bonds ? "length" : "angle").number()};
  });
}

std::vector<std::string> read_rigid(const JsonCursor& rigid) {
  return rigid.map([](const JsonCursor& set) { return set.name(); });
}

std::vector<const InteractionConfig*> Config::all_interactions() const {
  std::vector<const InteractionConfig*> all;
  const auto add = [&](const std::vector<InteractionConfig>& entries) {
    for (const InteractionConfig& entry : entries) all.push_back(&entry);
  };
  add(interactions);
  for (const StageConfig& stage : stages) add(stage.interactions);
  return all;
}

std::shared_ptr<ForceInputs> Config::new_force_inputs() const {
  return std::make_shared<ForceInputs>(units_are_stated);
}

bool Config::is_paced_by_length(const StageConfig& stage) const {
  const auto paced = [](const InteractionConfig& entry) {
    return needs_stage_length(entry.potential.params);
  };
  const auto paces = [](const BiasConfig& bias) { return needs_stage_length(bias.params); };
  return stage.box || needs_stage_length(stage.driving.driving) || std::ranges::any_of(biases, paces) ||
         std::ranges::any_of(stage.biases, paces) ||
         (stage.integrator && needs_stage_length(stage.integrator->method)) ||
         std::ranges::any_of(interactions, paced) || std::ranges::any_of(stage.interactions, paced);
}

Config read_config(const std::filesystem::path& file, const Overrides& overrides) {
  return parsed({file, file.parent_path(), read_json_text(file), overrides});
}

Config read_config(const ConfigText& text, const Overrides& overrides) {
  return parsed({{}, text.folder, text.json, overrides});
}

Config read_config(const ConfigText& text, const System& given) {
  return parsed({.folder = text.folder, .text = text.json, .system_is_given = true, .units = given.units});
}

}  // namespace forcelink
