// Looks at interactions' potentials on their own, away from the particles.
#pragma once

#include <forcelink/check.hpp>

#include "check/checker.hpp"
#include "engine/engine.hpp"
#include "plugins/force_registry.hpp"

namespace forcelink {

/// Of a plan_alone() whose force is plain.
std::vector<check::Row> evaluate_on_cpu(const ForcePlan& plan, InstructionSet set,
                                        const std::vector<check::Row>& inputs);

/// The model's clock must be at its start.
CheckReport check_interactions(const Model& model, Device& device, ForceRegistry& registry);

ExportedKernel export_interaction(const Interaction& interaction, const Model& model,
                                  ForceRegistry& registry);

}  // namespace forcelink
