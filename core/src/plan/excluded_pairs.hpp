// The pairs that neighbour lists leave out: those that some interaction does not count in full.
#pragma once

#include "plan/group_table.hpp"

namespace forcelink {

/// Each array goes by PairLevel.
struct ExclusionRules {
  explicit ExclusionRules(const Model& model);

  /// The most bonds between the two of an excluded pair.
  [[nodiscard]] std::uint32_t depth() const {
    return is_excluded[one_four] ? 3 : is_excluded[one_three] ? 2 : is_excluded[one_two] ? 1 : 0;
  }

  std::array<bool, pair_levels> is_excluded{};
  std::array<bool, pair_levels>
      is_felt{};  ///< some interaction has a weight for it, or must take it out of a mesh
};

/// Fills the two lists. `held` may be null. Throws an InputError if they pass a limit. Returns the longest
/// distance within a body that a mesh must leave out.
double list_excluded_pairs(const Model& model, const ExclusionRules& rules, const GroupList& bonds,
                           const Clusters* held, GroupList& excluded, GroupList& weighted);

}  // namespace forcelink
