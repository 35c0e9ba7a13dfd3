// Tests a force that is more than a function of one distance, by running the engine on a few particles.
// docs/check.md gives the rules.
#pragma once

#include <forcelink/check.hpp>

#include "engine/engine.hpp"

namespace forcelink {

/// The model's clock must be at its start, and its system must have the attributes that its forces write.
InteractionReport check_on_fragments(const Model& model, std::size_t interaction, std::size_t part,
                                     Device& device);

}  // namespace forcelink
