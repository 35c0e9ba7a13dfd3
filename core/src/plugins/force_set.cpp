#include "plugins/force_set.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "plugins/description.hpp"
#include "plugins/plugin_force.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Entries = std::vector<const forcelink_force*>;

/// Groups the plugin's entries of one force name by model, in the order that the plugin lists them.
std::vector<Entries> by_model(const Entries& entries) {
  const auto model = [](const forcelink_force* entry) {
    return std::string_view(entry->model != nullptr ? entry->model : "");
  };
  std::vector<Entries> groups;
  for (const forcelink_force* entry : entries) {
    if (model(entry).empty() != model(entries[0]).empty())
      throw InputError("the plugin registers that name twice");
    const auto group =
        std::ranges::find(groups, model(entry), [&](const Entries& other) { return model(other[0]); });
    (group != groups.end() ? *group : groups.emplace_back()).push_back(entry);
  }
  return groups;
}

std::vector<std::string> models_of(const std::vector<ForcePointer>& family) {
  std::vector<std::string> models;
  models.reserve(family.size());
  for (const ForcePointer& force : family) models.push_back(force->info().model);
  return models;
}

}  // namespace

void ForceSet::add(const std::shared_ptr<const forcelink_plugin>& plugin, const std::filesystem::path& file) {
  std::map<std::string, Entries> by_name;
  for (const forcelink_force* entry : elements(plugin->forces)) by_name[entry->name].push_back(entry);
  for (const auto& [name, entries] : by_name) {
    try {
      Named forces;
      for (const Entries& model : by_model(entries))
        forces.push_back(std::make_shared<PluginForce>(plugin, file, model));
      forces_.emplace(name, std::move(forces));
    } catch (const InputError& error) {
      note_failure({file, fmt::format("the force {} cannot be used: {}", quote(name), error.what())});
    }
  }
}

const ForceSet::Named& ForceSet::named(const std::string& name) const {
  const auto [first, last] = forces_.equal_range(name);
  if (first != last && std::next(first) == last) return first->second;

  std::vector<std::string> names;
  if (first != last) {
    for (auto match = first; match != last; ++match) names.push_back(match->second[0]->info().file.string());
    throw ArgumentError(
        "force", fmt::format("{} is registered by more than one plugin: {}. Rename or remove all but one",
                             quote(name), join_names(names)));
  }
  for (const auto& [known, forces] : forces_) names.push_back(known);
  std::string problem = name.empty() ? "a name is needed" : "unknown force " + quote(name);
  if (!names.empty()) {
    problem += name.empty() ? "." : fmt::format("; did you mean {}?", quote(nearest_name(name, names)));
    problem += " The forces found are " + join_names(names);
  }
  for (const LoadFailure& failure : failures_)
    problem += fmt::format("\n  failed to load {}: {}", failure.file.string(), failure.cause);
  throw ArgumentError("force", problem);
}

ForcePointer ForceSet::find(const std::string& name) const {
  const Named& forces = named(name);
  if (forces[0]->info().model.empty()) return forces[0];
  throw ArgumentError("force", fmt::format("{} is a family, so a \"model\" must be chosen: {}", quote(name),
                                           join_names(models_of(forces))));
}

ForcePointer ForceSet::find(const Member& member) const {
  const Named& family = named(member.family);
  const std::vector<std::string> models = models_of(family);
  if (models[0].empty()) throw ArgumentError("model", quote(member.family) + " is one force, not a family");
  const auto* name = std::get_if<std::string>(&member.model);
  const std::size_t index = name != nullptr ? std::ranges::find(models, *name) - models.begin()
                                            : std::get<std::size_t>(member.model);
  if (index < family.size()) return family[index];
  throw ArgumentError(
      "model", fmt::format("{} has no model {}; counting from 0, it has {}", quote(member.family),
                           name != nullptr ? quote(*name) : std::to_string(index), join_names(models)));
}

ForcePointer ForceSet::find(const Function& function) const {
  for (ForcePointer& force : all()) {
    if (function.address != nullptr && force->code(Precision::full)->host_function == function.address)
      return std::move(force);
  }
  throw ArgumentError(
      "force",
      "this function was never registered, so it has no code for the engine to run. Write "
      "FORCELINK_PAIR_FORCE(function); after it, and build the program with forcelink_add_driver()");
}

std::vector<ForcePointer> ForceSet::all() const {
  std::vector<ForcePointer> forces;
  for (const auto& [name, members] : forces_) forces.insert(forces.end(), members.begin(), members.end());
  return forces;
}

}  // namespace forcelink
