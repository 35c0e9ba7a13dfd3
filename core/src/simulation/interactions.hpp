// Where a caller's interactions enter the model. All of these throw an ArgumentError for one that is wrong.
#pragma once

#include <string>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

// These say what an interaction acts on. It has no force yet.
Interaction between_sets(const SetPointer& first, const SetPointer& second, double cutoff,
                         const Ending& ending, const Box& box, Precision precision);
Interaction on_set(const SetPointer& set);
Interaction at_wall(const SetPointer& set, const Wall& wall, double cutoff, const Ending& ending,
                    const Box& box, Precision precision);
Interaction on_groups(Bonded groups, const std::string& type, const System& system);

/// What kind of force a formula is there.
forcelink_kind formula_kind(Scope scope);

/// Makes the parts and laws of an interaction that has its force and parameters.
void complete(Interaction& interaction, const Model& model, Sets& sets);

/// What a user should know of an interaction that can run.
std::vector<std::string> remarks_on(const Interaction& interaction, const Model& model);

}  // namespace forcelink
