// Random velocities and spins that depend on the forces or the integrator, and so cannot be part of a start.
#pragma once

#include <optional>

#include "model/model.hpp"

namespace forcelink {

/// Whether any force makes the particles turn.
bool particles_rotate(const Model& model);

/// Gives a slice of the model's particles spins at the temperature of their velocities.
void draw_spins(System& slice, const Model& model);

/// Whether the next step has a thermostat that rescales, to a temperature above 0.
bool rescales_velocities(const Model& model);

/// A thermostat that rescales cannot move what is at rest, and would amplify the rounding of forces. This
/// gives such particles the random motion that its first step would have added. Empty if they need none.
std::optional<System> stirred(System slice, const Model& model);

}  // namespace forcelink
