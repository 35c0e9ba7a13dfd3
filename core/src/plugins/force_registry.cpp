#include "plugins/force_registry.hpp"

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "text/names.hpp"
#include "plugins/plugin_library.hpp"

namespace forcelink {
namespace fs = std::filesystem;

ForceRegistry::ForceRegistry(const std::vector<fs::path>& folders) {
  try {
    load_folder(shipped_plugin_folder());
  } catch (const InputError& error) {
    failures_.push_back({shipped_plugin_folder(), error.what()});
  }
  for (const fs::path& folder : folders) load_folder(folder);
}

void ForceRegistry::load_folder(const fs::path& folder) {
  std::error_code error;
  const fs::directory_iterator entries(folder, error);
  if (error)
    throw InputError(fmt::format("cannot read the plugin folder {}: {}", folder.string(), error.message()));
  std::set<fs::path> files;
  for (const fs::directory_entry& entry : entries) {
    if (is_library_name(entry.path())) files.insert(entry.path());
  }
  for (const fs::path& file : files) {
    try {
      if (seen_.insert(fs::weakly_canonical(file)).second) load_library(file);
    } catch (const std::runtime_error& failure) {
      failures_.push_back({file, failure.what()});
    }
  }
}

void ForceRegistry::load_library(const fs::path& file) {
  const auto plugin = open_plugin(file);
  std::map<std::string, std::vector<const forcelink_force*>> by_name;
  for (const forcelink_force* entry : elements(plugin->forces)) {
    if (entry->size < sizeof *entry || entry->name == nullptr)
      throw InputError("the description of a force is incomplete");
    by_name[entry->name].push_back(entry);
  }
  if (by_name.empty()) throw InputError("it registers no force");
  for (const auto& [name, entries] : by_name) {
    try {
      forces_.emplace(name, std::make_shared<Force>(plugin, file, entries));
    } catch (const InputError& error) {
      failures_.push_back({file, fmt::format("the force {} cannot be used: {}", quote(name), error.what())});
    }
  }
}

std::shared_ptr<const Force> ForceRegistry::find(const std::string& name) const {
  const auto [first, last] = forces_.equal_range(name);
  if (first != last && std::next(first) == last) return first->second;

  std::vector<std::string> names;
  if (first != last) {
    for (auto match = first; match != last; ++match) names.push_back(match->second->info().file.string());
    throw ArgumentError(
        "force", fmt::format("{} is registered by more than one plugin: {}. Rename or remove all but one",
                             quote(name), join_names(names)));
  }
  for (const auto& [known, force] : forces_) names.push_back(known);
  std::string problem = "unknown force " + quote(name);
  if (!names.empty()) {
    problem += fmt::format("; did you mean {}? The forces found are {}", quote(nearest_name(name, names)),
                           join_names(names));
  }
  for (const LoadFailure& failure : failures_) {
    problem += fmt::format("\n  failed to load {}: {}", failure.file.string(), failure.cause);
  }
  throw ArgumentError("force", problem);
}

PluginListing ForceRegistry::listing() const {
  PluginListing result{{}, failures_};
  for (const auto& [name, force] : forces_) result.forces.push_back(force->info());
  return result;
}

PluginListing list_plugins(const std::vector<fs::path>& folders) { return ForceRegistry(folders).listing(); }

}  // namespace forcelink
