// Bonded groups and excluded pairs, as lists for each particle.

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "model/model.hpp"
#include "physics/groups.hpp"
#include "plan/cluster_table.hpp"

namespace forcelink {

inline constexpr std::size_t max_exclusions_of_a_particle = 4096;

/// The groups of one kind. Each particle of all slices has an entry for each group that it is in, which
/// GroupTraits describes. Particles go by ordinal.
struct GroupList {
  GroupTraits traits{};
  std::vector<std::uint32_t> starts;  ///< in entries; one more than there are particles, unless it is empty
  std::vector<std::uint32_t> words;

  [[nodiscard]] bool empty() const { return words.empty(); }

  [[nodiscard]] std::span<const std::uint32_t> of(std::uint32_t ordinal) const {
    if (empty()) return {};
    return {words.data() + std::size_t{starts[ordinal]} * traits.width(),
            std::size_t{starts[ordinal + 1] - starts[ordinal]} * traits.width()};
  }

  /// Calls visit(ordinal) for each other member of a particle's groups.
  void for_each_partner(std::uint32_t ordinal, const auto& visit) const {
    const std::span<const std::uint32_t> own = of(ordinal);
    for (std::size_t k = 0; k < own.size(); ++k) {
      if (k % traits.width() < traits.partners()) visit(own[k]);
    }
  }
};

/// The groups that matter to a model's forces.
struct GroupTable {
  /// Throws an InputError if they pass a limit.
  explicit GroupTable(const Model& model);

  const GroupList& operator[](GroupKind kind) const { return lists.at(std::size_t(kind)); }
  [[nodiscard]] bool empty() const {
    return std::ranges::all_of(lists, &GroupList::empty) && clusters.clusters.empty();
  }

  std::array<GroupList, group_kinds> lists;
  ClusterTable clusters;
  double longest_on_mesh = 0;                   ///< see list_excluded_pairs()
  std::array<bool, pair_levels> is_excluded{};  ///< whether lists leave out the pairs of a level
};

/// By PairLevel: what multiplies a pair interaction.
std::array<double, pair_levels> weights_by_level(const Interaction& interaction, const Model& model);

/// How many types of group a bonded scope has. A group's cell in a Term is its type.
std::size_t group_type_count(const System& system, Scope scope);

}  // namespace forcelink
