#pragma once

#include "model/model.hpp"
#include "physics/mesh.hpp"
#include "plan/classes.hpp"
#include "plan/term.hpp"

namespace forcelink {

/// Finds the particles' weights for a term that has its tables. Throws an InputError if its potentials cannot
/// share one mesh.
LongRangeTerm long_range_term(const Term& term, const Interaction& interaction, const Classes& classes,
                              const Model& model);

}  // namespace forcelink
