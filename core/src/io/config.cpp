#include "io/config.hpp"

#include <limits>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "io/json_cursor.hpp"
#include "io/json_file.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Path = std::filesystem::path;

constexpr std::uint64_t config_version = 1;

Path read_path(const JsonCursor& value, const Path& folder) {
  const std::string text = value.string();
  if (text.empty() || text.find('\0') != std::string::npos) value.fail_expected("a path");
  return folder / text;
}

/// The name of a type or a set. Types are often called "1" and "2", so the quotes may be left out.
std::string read_name(const JsonCursor& value) {
  return value.is_number() ? std::to_string(value.whole_number()) : value.string();
}

Lattice read_lattice(const JsonCursor& system, std::uint64_t seed) {
  Lattice lattice{
      .kind = system.at("lattice").string(), .density = system.at("density").number(), .seed = seed};
  const JsonCursor cells = system.at("cells");
  cells.expect_size(3);
  for (std::size_t axis = 0; axis < 3; ++axis) lattice.cells[axis] = cells.at(axis).whole_number(1);
  if (const auto temperature = system.find("temperature")) lattice.temperature = temperature->number();
  return lattice;
}

std::variant<Path, Lattice> read_start(const JsonCursor& system, const Path& folder, std::uint64_t seed) {
  system.allow_keys({"file", "lattice", "cells", "density", "temperature"});
  if (system.one_of_keys({"file", "lattice"}) == "lattice") return read_lattice(system, seed);
  for (const std::string& key : system.keys()) {
    if (key != "file") system.at(key).fail(R"(goes with "lattice", not with "file")");
  }
  return read_path(system.at("file"), folder);
}

Vector read_corner(const std::optional<JsonCursor>& corner, double unbounded) {
  Vector result{unbounded, unbounded, unbounded};
  if (!corner || corner->is_null()) return result;
  corner->expect_size(3);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (const JsonCursor bound = corner->at(axis); !bound.is_null()) result[axis] = bound.number();
  }
  return result;
}

Selection read_selection(const JsonCursor& set) {
  const std::vector<std::string> keys = {"types", "ids", "region"};
  set.allow_keys(keys);
  const std::string key = set.one_of_keys(keys);
  const JsonCursor value = set.at(key);
  if (key == "types") return OfTypes{value.map(read_name)};
  if (key == "ids") {
    return WithIds{value.map(
        [](const JsonCursor& id) { return static_cast<std::int64_t>(id.whole_number(0, INT64_MAX)); })};
  }
  value.allow_keys({"min", "max"});
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return InRegion{read_corner(value.find("min"), -infinity), read_corner(value.find("max"), infinity)};
}

Parameters read_parameters(const JsonCursor& interaction) {
  Parameters result;
  const std::optional<JsonCursor> params = interaction.find("params");
  if (!params) return result;
  for (const std::string& name : params->keys()) {
    const JsonCursor value = params->at(name);
    result[name] = value.is_boolean() ? static_cast<double>(value.boolean()) : value.number();
  }
  return result;
}

PairConfig read_pair(const JsonCursor& entry) {
  const JsonCursor between = entry.at("between");
  between.expect_size(2);
  const std::optional<JsonCursor> shift = entry.find("shift");
  return {.force = entry.at("force").string(),
          .set1 = read_name(between.at(0)),
          .set2 = read_name(between.at(1)),
          .cutoff = entry.at("cutoff").number(),
          .shift = shift && shift->boolean() ? Shift::yes : Shift::no,
          .params = read_parameters(entry)};
}

FieldConfig read_field(const JsonCursor& entry) {
  for (const char* const key : {"cutoff", "shift"}) {
    if (const auto value = entry.find(key)) value->fail(R"(goes with "between", not with "on")");
  }
  return {.force = entry.at("force").string(),
          .set = read_name(entry.at("on")),
          .params = read_parameters(entry)};
}

InteractionConfig read_interaction(const JsonCursor& entry) {
  entry.allow_keys({"force", "between", "on", "cutoff", "shift", "params"});
  if (entry.one_of_keys({"between", "on"}) == "between") return read_pair(entry);
  return read_field(entry);
}

Nve read_integrator(const JsonCursor& integrator) {
  if (!integrator.find("kind")) integrator.allow_keys({"kind", "dt"});  // "kind" may only be misspelt
  const JsonCursor kind = integrator.at("kind");
  if (kind.string() != "nve")
    kind.fail(fmt::format("unknown integrator {} (there is nve)", quote(kind.string())));
  integrator.allow_keys({"kind", "dt"});
  return {.dt = integrator.at("dt").number()};
}

LogConfig read_log(const JsonCursor& log, const Path& folder) {
  log.allow_keys({"file", "every"});
  return {.file = read_path(log.at("file"), folder), .every = log.at("every").whole_number(1)};
}

}  // namespace

Config read_config(const Path& file) {
  const nlohmann::json document = read_json(file);
  const JsonCursor top(document, Place(file.string()));
  const Path folder = file.parent_path();

  // The version comes first, as it explains any keys that this one does not know.
  if (const auto version = top.find("version"); version && version->whole_number() != config_version) {
    version->fail(
        fmt::format("this forcelink reads version {}, not {}", config_version, version->whole_number()));
  }
  top.allow_keys({"version", "plugins", "system", "sets", "interactions", "integrator", "steps", "seed",
                  "skin", "output"});

  Config config;
  config.file = file;
  if (const auto seed = top.find("seed")) config.seed = seed->whole_number();
  if (const auto plugins = top.find("plugins")) {
    config.plugins = plugins->map([&](const JsonCursor& path) { return read_path(path, folder); });
  }
  config.system = read_start(top.at("system"), folder, config.seed);
  if (const auto sets = top.find("sets")) {
    for (const std::string& name : sets->keys())
      config.sets.push_back({name, read_selection(sets->at(name))});
  }
  if (const auto interactions = top.find("interactions"))
    config.interactions = interactions->map(read_interaction);
  if (const auto integrator = top.find("integrator")) config.integrator = read_integrator(*integrator);
  if (const auto steps = top.find("steps")) config.steps = steps->whole_number();
  if (const auto skin = top.find("skin")) config.skin = skin->number();
  if (const auto output = top.find("output")) {
    output->allow_keys({"log"});
    if (const auto log = output->find("log")) config.log = read_log(*log, folder);
  }
  return config;
}

}  // namespace forcelink
