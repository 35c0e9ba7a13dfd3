// The kinds of interaction, and the kinds of group that particles are in.
#pragma once

#include "physics/portable.hpp"

namespace forcelink {

/// What an interaction acts on.
enum class Scope { pair, field, wall, bond, angle, dihedral };

/// Every group of particles is in one table, which has a list for each kind. Impropers are dihedrals.
enum class GroupKind {
  excluded_pair,  ///< neighbour lists leave it out
  bond,
  angle,
  dihedral,
  weighted_pair,  ///< an excluded pair on which some force still acts; its type is a PairLevel
  triangle,       ///< three particles that constraints hold as in water, with the apex first
};
inline constexpr int group_kinds = 6;

/// Why a pair may have a weight other than 1.
enum PairLevel : uint32_t { one_two, one_three, one_four, same_body, pair_levels };

struct GroupTraits {
  uint32_t members;
  /// Whether its members act on each other. They must then be on one rank, as particles or ghosts, and a
  /// particle's entry for the group ends in a GroupWord.
  bool acts;

  /// The words of a particle's entry: the other members in their order, and any GroupWord.
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t width() const { return partners() + (acts ? 1 : 0); }
  [[nodiscard]] FORCELINK_SHARED constexpr uint32_t partners() const { return members - 1; }
};

FORCELINK_SHARED constexpr GroupTraits traits_of(GroupKind kind) {
  constexpr GroupTraits traits[group_kinds] = {{2, false}, {2, true}, {3, true},
                                               {4, true},  {2, true}, {3, true}};
  return traits[int(kind)];
}

FORCELINK_SHARED constexpr bool is_bonded(Scope scope) {
  return scope == Scope::bond || scope == Scope::angle || scope == Scope::dihedral;
}

FORCELINK_SHARED constexpr GroupKind group_kind(Scope bonded) {
  return bonded == Scope::bond    ? GroupKind::bond
         : bonded == Scope::angle ? GroupKind::angle
                                  : GroupKind::dihedral;
}

/// The size of a scope's bonded groups; 0 if it has none.
FORCELINK_SHARED constexpr int member_count(Scope scope) {
  return is_bonded(scope) ? int(traits_of(group_kind(scope)).members) : 0;
}

/// A group's type, and which of its members a particle is.
struct GroupWord {
  uint32_t word;

  static FORCELINK_SHARED uint32_t of(uint32_t type, uint32_t member) { return type << 2 | member; }
  [[nodiscard]] FORCELINK_SHARED uint32_t type() const { return word >> 2; }
  [[nodiscard]] FORCELINK_SHARED uint32_t member() const { return word & 3; }
};

}  // namespace forcelink
