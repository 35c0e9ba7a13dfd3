#include "plan/group_table.hpp"

#include <array>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <forcelink/error.hpp>

namespace forcelink {
namespace {

/// Calls visit(members, type) for each group.
void for_each_group(const System& system, Scope scope, const auto& visit) {
  const auto walk = [&](const auto& groups, std::size_t first_type) {
    for (std::size_t k = 0; k < groups.members.size(); ++k)
      visit(std::span<const std::uint32_t>(groups.members[k]),
            static_cast<std::uint32_t>(first_type + groups.types[k]));
  };
  if (scope == Scope::bond) return walk(system.bonds, 0);
  if (scope == Scope::angle) return walk(system.angles, 0);
  walk(system.dihedrals, 0);
  walk(system.impropers, system.dihedrals.type_names.size());
}

void check_total(std::uint64_t entries, const char* what) {
  if (entries > UINT32_MAX)
    throw InputError(fmt::format("there are too many {}: the limit is 2^32 members in all", what));
}

/// Leaves out the groups of the types that are not `used`.
GroupList list_groups(const Model& model, Scope scope, const std::vector<bool>& used) {
  const System& system = *model.system;
  GroupList list{traits_of(group_kind(scope)), std::vector<std::uint32_t>(model.particle_count() + 1)};
  std::uint64_t total = 0;
  for_each_group(system, scope, [&](std::span<const std::uint32_t> members, std::uint32_t type) {
    if (!used[type]) return;
    for (const std::uint32_t member : members) ++list.starts[member + 1];
    total += members.size();
  });
  check_total(total, "bonded groups");

  std::partial_sum(list.starts.begin(), list.starts.end(), list.starts.begin());

  list.words.resize(total * list.traits.width());
  std::vector<std::uint32_t> next = list.starts;
  for_each_group(system, scope, [&](std::span<const std::uint32_t> members, std::uint32_t type) {
    for (std::uint32_t place = 0; used[type] && place < members.size(); ++place) {
      std::uint32_t* word = &list.words[std::size_t{next[members[place]]++} * list.traits.width()];
      for (const std::uint32_t member : members) {
        if (member != members[place]) *word++ = member;
      }
      *word = GroupWord::of(type, place);
    }
  });
  return list;
}

GroupList list_exclusions(const Model& model) {
  const System& system = *model.system;
  const Exclusions exclusions = model.exclusions.value_or(Exclusions());
  const std::array excluded = {exclusions.one_two, exclusions.one_three, exclusions.one_four};
  const std::size_t depth = excluded[2] ? 3 : excluded[1] ? 2 : excluded[0] ? 1 : 0;
  if (depth == 0 || system.bonds.members.empty()) return {};
  const GroupList bonds = list_groups(model, Scope::bond, std::vector(system.bonds.type_names.size(), true));

  // A breadth-first search from each particle meets every other first by the shortest path.
  GroupList list{traits_of(GroupKind::excluded_pair), {0}};
  std::vector<std::uint32_t> last_met_from(model.particle_count(), UINT32_MAX);
  std::vector<std::uint32_t> met;
  for (std::uint32_t ordinal = 0; ordinal < model.particle_count(); ++ordinal) {
    met = {ordinal};
    last_met_from[ordinal] = ordinal;
    for (std::size_t level = 0, next = 0; level < depth; ++level) {
      for (const std::size_t end = met.size(); next < end; ++next) {
        const std::span<const std::uint32_t> entries = bonds.of(met[next]);
        for (std::size_t k = 0; k < entries.size(); k += bonds.traits.width()) {
          if (std::exchange(last_met_from[entries[k]], ordinal) == ordinal) continue;
          met.push_back(entries[k]);
          if (excluded.at(level)) list.words.push_back(entries[k]);
        }
      }
    }
    if (met.size() - 1 > max_exclusions_of_a_particle) {
      const std::uint32_t i = ordinal - model.share.first_ordinal();
      throw InputError(
          fmt::format("{} is within {} bonds of {} others; with exclusions the limit is {}",
                      i < system.ids.size() ? fmt::format("particle {}", system.ids[i]) : "a particle", depth,
                      met.size() - 1, max_exclusions_of_a_particle));
    }
    check_total(list.words.size(), "exclusions");
    list.starts.push_back(static_cast<std::uint32_t>(list.words.size()));
  }
  return list;
}

}  // namespace

std::size_t group_type_count(const System& system, Scope scope) {
  if (scope == Scope::bond) return system.bonds.type_names.size();
  if (scope == Scope::angle) return system.angles.type_names.size();
  return system.dihedrals.type_names.size() + system.impropers.type_names.size();
}

GroupTable::GroupTable(const Model& model) {
  const auto acts_in = [&](Scope scope) {
    return std::ranges::any_of(model.interactions, [&](const Interaction& interaction) {
      return interaction.scope == scope && !interaction.parts.empty();
    });
  };
  if (acts_in(Scope::pair)) lists[std::size_t(GroupKind::excluded_pair)] = list_exclusions(model);
  for (const Scope scope : {Scope::bond, Scope::angle, Scope::dihedral}) {
    if (!acts_in(scope)) continue;
    std::vector<bool> used(group_type_count(*model.system, scope));
    for (const Interaction& interaction : model.interactions) {
      if (interaction.scope != scope) continue;
      for (const std::size_t type : interaction.group_types) used[type] = true;
    }
    lists.at(std::size_t(group_kind(scope))) = list_groups(model, scope, used);
  }
}

}  // namespace forcelink
