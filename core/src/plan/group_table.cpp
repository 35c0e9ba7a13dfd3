#include "plan/group_table.hpp"

#include <array>
#include <numeric>
#include <utility>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "plan/excluded_pairs.hpp"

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

/// for_each(visit) calls visit(members, type) for each group.
GroupList list_groups(GroupKind kind, std::size_t particle_count, const auto& for_each) {
  GroupList list{traits_of(kind), std::vector<std::uint32_t>(particle_count + 1)};
  std::uint64_t total = 0;
  for_each([&](std::span<const std::uint32_t> members, std::uint32_t /*type*/) {
    for (const std::uint32_t member : members) ++list.starts[member + 1];
    total += members.size();
  });
  if (total > UINT32_MAX)
    throw InputError("there are too many bonded groups: the limit is 2^32 members in all");
  std::partial_sum(list.starts.begin(), list.starts.end(), list.starts.begin());

  list.words.resize(total * list.traits.width());
  std::vector<std::uint32_t> next = list.starts;
  for_each([&](std::span<const std::uint32_t> members, std::uint32_t type) {
    for (std::uint32_t place = 0; place < members.size(); ++place) {
      std::uint32_t* word = &list.words[std::size_t{next[members[place]]++} * list.traits.width()];
      for (const std::uint32_t member : members) {
        if (member != members[place]) *word++ = member;
      }
      *word = GroupWord::of(type, place);
    }
  });
  return list;
}

/// Leaves out the groups of the types that no interaction uses, and those within one body.
GroupList list_bonded(const Model& model, Scope scope, const std::optional<Clusters>& held) {
  std::vector<bool> is_used(group_type_count(*model.system, scope));
  for (const Interaction& interaction : model.interactions) {
    if (interaction.scope != scope) continue;
    for (const std::size_t type : interaction.group_types) is_used[type] = true;
  }
  return list_groups(group_kind(scope), model.particle_count(), [&](const auto& visit) {
    for_each_group(*model.system, scope, [&](std::span<const std::uint32_t> members, std::uint32_t type) {
      const std::uint32_t body = held ? held->body_of[members[0]] : absent;
      const bool is_inside = body != absent && std::ranges::all_of(members, [&](std::uint32_t i) {
                               return held->body_of[i] == body;
                             });
      if (is_used[type] && !is_inside) visit(members, type);
    });
  });
}

}  // namespace

std::size_t group_type_count(const System& system, Scope scope) {
  if (scope == Scope::bond) return system.bonds.type_names.size();
  if (scope == Scope::angle) return system.angles.type_names.size();
  return system.dihedrals.type_names.size() + system.impropers.type_names.size();
}

std::array<double, pair_levels> weights_by_level(const Interaction& interaction, const Model& model) {
  const auto [one, two, three] = model.exclusions.value_or(Exclusions());
  const BondedWeights weights =
      interaction.bonded_weights.value_or(BondedWeights{one ? 0.0 : 1, two ? 0.0 : 1, three ? 0.0 : 1});
  return {weights[0], weights[1], weights[2], 0};
}

GroupTable::GroupTable(const Model& model) {
  const auto acts_in = [&](Scope scope) {
    return std::ranges::any_of(model.interactions, [&](const Interaction& interaction) {
      return interaction.scope == scope && !interaction.parts.empty();
    });
  };
  const auto list_of = [&](GroupKind kind) -> GroupList& { return lists.at(std::size_t(kind)); };

  std::optional<Clusters> held;
  if (model.is_held()) clusters = ClusterTable(held.emplace(model));
  if (!clusters.triangles.empty()) {
    list_of(GroupKind::triangle) =
        list_groups(GroupKind::triangle, model.particle_count(), [&](const auto& visit) {
          for (const auto& [members, shape] : clusters.triangles) visit(members, shape);
        });
  }
  for (const Scope scope : {Scope::bond, Scope::angle, Scope::dihedral}) {
    if (acts_in(scope)) list_of(group_kind(scope)) = list_bonded(model, scope, held);
  }
  if (!acts_in(Scope::pair)) return;

  const ExclusionRules rules(model);
  is_excluded = rules.is_excluded;
  GroupList bonds;
  if (rules.depth() > 0)
    bonds = list_groups(GroupKind::bond, model.particle_count(),
                        [&](const auto& visit) { for_each_group(*model.system, Scope::bond, visit); });
  longest_on_mesh = list_excluded_pairs(model, rules, bonds, held ? &*held : nullptr,
                                        list_of(GroupKind::excluded_pair), list_of(GroupKind::weighted_pair));
}

}  // namespace forcelink
