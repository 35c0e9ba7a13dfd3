// What the kinds of force have in common, and what they are called.
#pragma once

#include <forcelink/abi.h>

namespace forcelink {

/// Whether its potentials are functions of a distance.
constexpr bool is_radial(forcelink_kind kind) {
  return kind == FORCELINK_KIND_PAIR || kind == FORCELINK_KIND_BOND;
}

constexpr bool is_angular(forcelink_kind kind) {
  return kind == FORCELINK_KIND_ANGLE || kind == FORCELINK_KIND_DIHEDRAL;
}

/// As in ForceInfo::kind.
constexpr const char* kind_name(forcelink_kind kind) {
  constexpr const char* names[] = {"pair", "field", "bond", "angle", "dihedral"};
  return names[kind - FORCELINK_KIND_PAIR];
}

/// What its potentials are functions of, in formulas and messages. `kind` is any but a field.
constexpr const char* variable_name(forcelink_kind kind) {
  return kind == FORCELINK_KIND_ANGLE ? "theta" : kind == FORCELINK_KIND_DIHEDRAL ? "phi" : "r";
}

}  // namespace forcelink
