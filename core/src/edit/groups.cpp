// The edits that add and remove bonded groups.

#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <forcelink/error.hpp>

#include "edit/edit.hpp"
#include "system/arrays.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// Calls visit(groups, the name of one).
void with_groups(System& system, Bonded kind, const auto& visit) {
  if (kind == Bonded::bonds) return visit(system.bonds, "bond");
  if (kind == Bonded::angles) return visit(system.angles, "angle");
  kind == Bonded::dihedrals ? visit(system.dihedrals, "dihedral") : visit(system.impropers, "improper");
}

/// A group is the same from either end.
template <std::size_t size>
std::array<std::uint32_t, size> from_lower_end(std::array<std::uint32_t, size> members) {
  if (members.back() < members.front()) std::ranges::reverse(members);
  return members;
}

template <std::size_t size>
std::vector<std::array<std::uint32_t, size>> members_of_groups(const GroupIds& groups, const char* name,
                                                               const auto& ordinal_of) {
  std::vector<std::array<std::uint32_t, size>> found(groups.size());
  for (std::size_t k = 0; k < groups.size(); ++k) {
    const std::vector<std::int64_t>& ids = groups[k];
    if (ids.size() != size)
      throw InputError(fmt::format("each {} has {} particles, not {}", name, size, ids.size()));
    for (const std::int64_t id : ids) {
      if (std::ranges::count(ids, id) > 1)
        throw InputError(fmt::format("particle {} is twice in the {} ({})", id, name, fmt::join(ids, ", ")));
    }
    std::ranges::transform(ids, found[k].begin(), ordinal_of);
  }
  return found;
}

}  // namespace

void Edit::add_groups(Bonded kind, const GroupIds& groups, const std::string& type) {
  with_groups(system_, kind, [&]<std::size_t size>(Groups<size>& present, const char* name) {
    const auto members =
        members_of_groups<size>(groups, name, [&](std::int64_t id) { return ordinal_of(id); });
    if (present.members.size() + members.size() > max_groups)
      throw InputError(fmt::format("{} {}s are too many: the limit is {}",
                                   present.members.size() + members.size(), name, max_groups));
    if (type.empty()) throw ArgumentError("type", "it is empty");
    std::vector<std::uint32_t> chosen = {0};
    adopt_names(present.type_names, {type}, chosen);

    const auto refuse = [&](std::size_t k, const char* problem) {
      throw InputError(fmt::format("the {} ({}) of type {} {}", name, fmt::join(groups[k], ", "),
                                   quote(present.type_names[chosen[0]]), problem));
    };
    std::map<std::array<std::uint32_t, size>, std::size_t> places;
    for (std::size_t k = 0; k < members.size(); ++k) {
      if (!places.emplace(from_lower_end(members[k]), k).second) refuse(k, "is given twice");
    }
    for (std::size_t k = 0; k < present.members.size(); ++k) {
      const auto same = places.find(from_lower_end(present.members[k]));
      if (same != places.end() && present.types[k] == chosen[0]) refuse(same->second, "is there already");
    }
    append(present.members, members);
    append(present.types, std::vector(members.size(), chosen[0]));
  });
  renew_interactions();
  change_.flags |= Change::groups;
}

void Edit::remove_groups(Bonded kind, const GroupIds& groups) {
  with_groups(system_, kind, [&]<std::size_t size>(Groups<size>& present, const char* name) {
    const auto members =
        members_of_groups<size>(groups, name, [&](std::int64_t id) { return ordinal_of(id); });
    std::map<std::array<std::uint32_t, size>, bool> is_found;
    for (const auto& group : members) is_found[from_lower_end(group)] = false;

    Groups<size> kept{.type_names = present.type_names};
    for (std::size_t k = 0; k < present.members.size(); ++k) {
      if (const auto wanted = is_found.find(from_lower_end(present.members[k])); wanted != is_found.end()) {
        wanted->second = true;
      } else {
        kept.members.push_back(present.members[k]);
        kept.types.push_back(present.types[k]);
      }
    }
    for (std::size_t k = 0; k < members.size(); ++k) {
      if (!is_found[from_lower_end(members[k])])
        throw InputError(fmt::format("there is no {} ({})", name, fmt::join(groups[k], ", ")));
    }
    replace(present, std::move(kept));
  });
  change_.flags |= Change::groups;
}

void Edit::rewire(const Reactions& reactions) {
  using Pair = std::array<std::uint32_t, 2>;
  const auto keep_if = [&]<std::size_t size>(Groups<size>& groups, const auto& stays) {
    Groups<size> kept{.type_names = groups.type_names};
    for (std::size_t k = 0; k < groups.members.size(); ++k) {
      if (!stays(groups.members[k], k)) continue;
      kept.members.push_back(groups.members[k]);
      kept.types.push_back(groups.types[k]);
    }
    replace(groups, std::move(kept));
  };
  std::set<Pair> parted;
  for (const std::size_t k : reactions.broken) parted.insert(from_lower_end(system_.bonds.members[k]));
  if (!parted.empty()) {
    keep_if(system_.bonds, [&](const Pair& /*members*/, std::size_t k) {
      return !std::ranges::binary_search(reactions.broken, k);
    });
    for (const Pair& other : system_.bonds.members) parted.erase(from_lower_end(other));
    const auto is_parted = [&](std::uint32_t a, std::uint32_t b) {
      return parted.contains(from_lower_end(Pair{a, b}));
    };
    const auto is_chain = [&](const auto& members, std::size_t /*k*/) {
      return std::ranges::adjacent_find(members, is_parted) == members.end();
    };
    keep_if(system_.angles, is_chain);
    keep_if(system_.dihedrals, is_chain);
    keep_if(system_.impropers, [&](const auto& members, std::size_t /*k*/) {
      return std::ranges::find_first_of(members, members, is_parted) == members.end();
    });
  }

  std::map<std::uint32_t, std::set<std::uint32_t>> partners;
  for (const auto& [members, rule] : reactions.formed) {
    for (const std::uint32_t member : members) {
      if (!rule->angle_type.empty()) partners[member] = {};
    }
  }
  const auto note = [&](const Pair& bond) {
    for (const auto& [own, other] : {bond, Pair{bond[1], bond[0]}}) {
      if (const auto found = partners.find(own); found != partners.end()) found->second.insert(other);
    }
  };
  if (!partners.empty()) std::ranges::for_each(system_.bonds.members, note);
  const auto add = [&]<std::size_t size>(Groups<size>& groups, const std::array<std::uint32_t, size>& members,
                                         const std::string& type) {
    append(groups.members, {members});
    append(groups.types,
           {std::uint32_t(std::ranges::find(groups.type_names, type) - groups.type_names.begin())});
  };
  for (const auto& [members, rule] : reactions.formed) {
    for (const auto& [vertex, end] : {members, Pair{members[1], members[0]}}) {
      for (const std::uint32_t other :
           rule->angle_type.empty() ? std::set<std::uint32_t>() : partners[vertex])
        add(system_.angles, std::array{other, vertex, end}, rule->angle_type);
    }
    add(system_.bonds, members, rule->type);
    note(members);
  }
  renew_interactions();
  change_.flags |= Change::groups;
}

void Edit::declare_types(System names) {
  replace(sets_, sets_);  // the sets of the new types may be added
  adopt_particle_types(names);
  for_each_kind_of_group([&](auto kind) {
    adopt_names((system_.*kind).type_names, (names.*kind).type_names, (names.*kind).types);
  });
  for (const auto& [name, set] : sets_.all()) set_members(*set, set->members);
  renew_interactions();
}

}  // namespace forcelink
