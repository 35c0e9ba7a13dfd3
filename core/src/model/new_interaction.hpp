// Where a caller's interactions enter the model. All of these throw an ArgumentError for one that is wrong.
#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

// These say what an interaction acts on. It has no force yet.
Interaction between_sets(const SetPointer& first, const SetPointer& second, const Cutoff& cutoff,
                         const Ending& ending);
Interaction one_way(const SetPointer& on, const SetPointer& from, const Cutoff& cutoff, const Ending& ending);
Interaction on_set(const SetPointer& set);
Interaction on_groups(Bonded groups, const std::string& type, const System& system);
Interaction on_ends(Bonded groups, const std::string& type, const System& system);

/// What kind of force a formula is there.
forcelink_kind formula_kind(Scope scope);

/// Makes the parts and potentials of an interaction that has its force and parameters.
/// It is called again when the types in its sets change.
void complete(Interaction& interaction, const Model& model, Sets& sets);

/// Whether the cutoffs of a complete interaction suit the box and the particles, and the charges its
/// precision. It may visit every particle.
void check_against_particles(const Interaction& interaction, const Model& model, const Box& box);

}  // namespace forcelink
