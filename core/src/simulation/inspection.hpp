// Looks at interactions' laws on their own, away from the particles.
#pragma once

#include <forcelink/check.hpp>

#include "plugins/force_registry.hpp"
#include "simulation/engine.hpp"

namespace forcelink {

/// The model's clock must be at its start.
CheckReport check_interactions(const Model& model, Device& device, ForceRegistry& registry);

ExportedKernel export_interaction(const Interaction& interaction, const Model& model,
                                  ForceRegistry& registry);

}  // namespace forcelink
