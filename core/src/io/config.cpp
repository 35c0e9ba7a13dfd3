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
  return system.at("file").path(folder);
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
  if (key == "types") return OfTypes{value.map([](const JsonCursor& type) { return type.name(); })};
  if (key == "ids") {
    return WithIds{value.map(
        [](const JsonCursor& id) { return static_cast<std::int64_t>(id.whole_number(0, INT64_MAX)); })};
  }
  value.allow_keys({"min", "max"});
  constexpr double infinity = std::numeric_limits<double>::infinity();
  return InRegion{read_corner(value.find("min"), -infinity), read_corner(value.find("max"), infinity)};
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
  return {.file = log.at("file").path(folder), .every = log.at("every").whole_number(1)};
}

Config read_document(const nlohmann::json& document, const Path& file, const Path& folder) {
  Config config{.file = file, .folder = folder};
  const JsonCursor top(document, config.top());

  // The version comes first, as it explains any keys that this one does not know.
  if (const auto version = top.find("version"); version && version->whole_number() != config_version) {
    version->fail(
        fmt::format("this forcelink reads version {}, not {}", config_version, version->whole_number()));
  }
  top.allow_keys({"version", "plugins", "system", "sets", "interactions", "integrator", "steps", "seed",
                  "skin", "output"});

  if (const auto seed = top.find("seed")) config.seed = seed->whole_number();
  if (const auto plugins = top.find("plugins")) {
    config.plugins = plugins->map([&](const JsonCursor& path) { return path.path(folder); });
  }
  config.system = read_start(top.at("system"), folder, config.seed);
  if (const auto sets = top.find("sets")) {
    for (const std::string& name : sets->keys())
      config.sets.push_back({name, read_selection(sets->at(name))});
  }
  if (const auto interactions = top.find("interactions")) {
    config.interactions =
        interactions->map([&](const JsonCursor& entry) { return read_interaction(entry, folder); });
  }
  if (const auto integrator = top.find("integrator")) config.integrator = read_integrator(*integrator);
  if (const auto steps = top.find("steps")) config.steps = steps->whole_number();
  if (const auto skin = top.find("skin")) config.skin = skin->number();
  if (const auto output = top.find("output")) {
    output->allow_keys({"log"});
    if (const auto log = output->find("log")) config.log = read_log(*log, folder);
  }
  return config;
}

}  // namespace

Config read_config(const Path& file) { return read_document(read_json(file), file, file.parent_path()); }

Config parse_config(std::string_view text, const Path& folder) {
  return read_document(parse_json(text, Config::text_name), {}, folder);
}

}  // namespace forcelink
