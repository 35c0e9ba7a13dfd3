#include "model/sets.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "text/names.hpp"

namespace forcelink {
namespace {

bool is_type(const std::string& name, const System& system) {
  return std::ranges::find(system.type_names, name) != system.type_names.end();
}

std::vector<bool> members_of(const OfTypes& types, const System& system) {
  const auto& known = system.type_names;
  std::vector<bool> chosen(known.size());
  for (const std::string& name : types.names) {
    if (!is_type(name, system)) {
      throw ArgumentError(
          "types", fmt::format("there is no type {}; the types are {}", quote(name), join_names(known)));
    }
    chosen[std::ranges::find(known, name) - known.begin()] = true;
  }
  std::vector<bool> members;
  members.reserve(system.types.size());
  for (const std::uint32_t type : system.types) members.push_back(chosen[type]);
  return members;
}

std::vector<bool> members_of(const WithIds& list, const System& system) {
  std::vector<bool> members(system.ids.size());
  for (const std::int64_t id : list.ids) {
    const auto found = std::ranges::lower_bound(system.ids, id);
    if (found != system.ids.end() && *found == id) members[found - system.ids.begin()] = true;
  }
  return members;
}

void require_ids(const WithIds& list, const System& system, const Communicator& ranks) {
  std::vector<std::uint8_t> is_here;
  for (const std::int64_t id : list.ids)
    is_here.push_back(std::ranges::binary_search(system.ids, id) ? 1 : 0);
  const std::vector<std::uint8_t> exists = ranks.max(is_here);
  if (const auto missing = std::ranges::find(exists, 0); missing != exists.end())
    throw ArgumentError("ids", fmt::format("no particle has the id {}", list.ids[missing - exists.begin()]));
}

std::vector<bool> members_of(const InRegion& region, const System& system) {
  std::vector<bool> members(system.ids.size(), true);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double min = region.min[axis];
    const double max = region.max[axis];
    if (!(min < max)) {
      throw ArgumentError("region",
                          fmt::format("along {}, min ({}) must be below max ({})", "xyz"[axis], min, max));
    }
    for (std::size_t i = 0; i < members.size(); ++i) {
      if (system.positions[i][axis] < min || system.positions[i][axis] >= max) members[i] = false;
    }
  }
  return members;
}

}  // namespace

std::vector<bool> select(const std::optional<Selection>& selection, const System& system) {
  if (!selection) return std::vector(system.ids.size(), true);  // NOLINT(modernize-return-braced-init-list)
  return std::visit([&](const auto& rule) { return members_of(rule, system); }, *selection);
}

bool ParticleSet::takes(const System& system, std::size_t i) const {
  if (!selection) return true;
  if (const auto* const list = std::get_if<WithIds>(&*selection))  // a restore frees ids for use again
    return std::ranges::count(list->ids, system.ids[i]) > 0;
  const auto* const types = std::get_if<OfTypes>(&*selection);
  return types != nullptr && std::ranges::count(types->names, system.type_names[system.types[i]]) > 0;
}

std::vector<std::uint8_t> ParticleSet::types_of_members(const System& system,
                                                        const Communicator& ranks) const {
  std::vector<std::uint8_t> found(system.type_names.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (members[i]) found[system.types[i]] = 1;
  }
  return ranks.max(found);
}

SetPointer Sets::insert(const std::string& name, std::optional<Selection> selection, const System& system,
                        const Communicator& ranks) {
  ParticleSet set{name, select(selection, system), std::move(selection)};
  set.has_type = set.types_of_members(system, ranks);
  return sets_[name] = std::make_shared<ParticleSet>(std::move(set));
}

void Sets::require_new(const std::string& name, const System& system) const {
  if (name == "all" || is_type(name, system) || sets_.contains(name) || is_changing(name))
    throw InputError(fmt::format("there is a set or a type called {} already", quote(name)));
}

void Sets::add_changing(const std::string& name, const System& system) {
  require_new(name, system);
  changing_.insert(name);
}

const ParticleSet& Sets::add(const std::string& name, const Selection& selection, const System& system,
                             const Communicator& ranks) {
  require_new(name, system);
  if (const auto* const list = std::get_if<WithIds>(&selection)) require_ids(*list, system, ranks);
  return *insert(name, selection, system, ranks);
}

SetPointer Sets::find(const std::string& name, const System& system, const Communicator& ranks,
                      const std::string& argument) {
  if (const auto found = sets_.find(name); found != sets_.end()) return found->second;
  if (is_changing(name))
    throw ArgumentError(
        argument, fmt::format("the set {} follows a condition, so only observables can use it", quote(name)));
  if (name == "all") return insert(name, {}, system, ranks);
  if (is_type(name, system)) return insert(name, OfTypes{{name}}, system, ranks);

  std::vector<std::string> names = {"all"};
  for (const auto& [known, set] : sets_) {
    if (known != "all" && !is_type(known, system)) names.push_back(known);
  }
  names.insert(names.end(), changing_.begin(), changing_.end());
  names.insert(names.end(), system.type_names.begin(), system.type_names.end());
  throw ArgumentError(argument,
                      fmt::format("there is no set or type {}; did you mean {}? The sets are {}", quote(name),
                                  quote(nearest_name(name, names)), join_names(names)));
}

}  // namespace forcelink
