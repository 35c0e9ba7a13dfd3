#pragma once

#include <string>

#include "backend/backend.hpp"

namespace forcelink {

/// Says why the force on a particle failed: the step, the interaction, the ids and the distance.
///
/// A kernel only notes which particle failed, so that looking out for trouble costs next to nothing. This
/// then evaluates each force on that particle again, on the host. Only the first rank gets the answer.
std::string diagnose(AnyParticles slice, const IntegratorState& state, std::uint32_t culprit,
                     const Model& model, ForcePlan plan, const Geometry& geometry);

}  // namespace forcelink
