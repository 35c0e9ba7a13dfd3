#include "run/file_bodies.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/sets.hpp"
#include "output/held_parts.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// Nothing for a name that cannot be a rigid set, which the simulation refuses with its own message.
std::optional<std::vector<bool>> members_of_rigid_set(const Config& config, const System& system,
                                                      const std::string& name) {
  const auto set = std::ranges::find(config.sets, name, &SetConfig::name);
  try {
    if (set == config.sets.end())
      return select(name == "all" ? std::nullopt : std::optional<Selection>(OfTypes{{name}}), system);
    if (set->condition.empty()) return select(set->selection, system);
  } catch (const InputError&) {
    return {};
  }
  return {};
}

/// The keys of a config that make just these bodies rigid.
std::string keys_for_bodies(const System& system, const Bodies& bodies) {
  std::set<std::uint32_t> inside, outside;
  for (std::size_t i = 0; i < bodies.size(); ++i) (bodies[i] >= 0 ? inside : outside).insert(system.types[i]);
  if (outside.empty()) return R"("rigid": ["all"])";
  std::vector<std::string> names;
  for (const std::uint32_t type : inside) {
    if (outside.contains(type))
      return R"("rigid": ["bodies"] and "sets": {"bodies": {"ids": [...]}}, with the ids of all their members)";
    names.push_back(quote(system.type_names[type]));
  }
  return fmt::format(R"("rigid": ["bodies"] and "sets": {{"bodies": {{"types": [{}]}}}})",
                     fmt::join(names, ", "));
}

}  // namespace

void require_rigid(const Config& config, const System& system, const Bodies& bodies) {
  if (bodies.empty()) return;
  std::vector<std::vector<bool>> sets;
  for (const std::string& name : config.rigid) {
    std::optional<std::vector<bool>> members = members_of_rigid_set(config, system, name);
    if (!members) return;
    sets.push_back(std::move(*members));
  }
  Bodies held = bodies_of(system, sets);
  held.resize(bodies.size(), -1);
  for (std::size_t i = 0; i < bodies.size(); ++i) {
    const auto first = static_cast<std::size_t>(bodies[i]);
    if (bodies[i] < 0 || first == i || (held[i] >= 0 && held[i] == held[first])) continue;
    config.system.place.fail(fmt::format(
        R"(the file has rigid bodies, and no set in "rigid" has both particles {} and {}, which are in one. )"
        R"(Give the config {}; or to run without the bodies, give "ignore": ["bodies"] beside the "file")",
        system.ids[first], system.ids[i], keys_for_bodies(system, bodies)));
  }
}

}  // namespace forcelink
