#pragma once

#include <forcelink/options.hpp>
#include <forcelink/simulation.hpp>

#include "io/config.hpp"

namespace forcelink {

/// The simulation that `config` describes. An InputError gives the place in the config that caused it.
Simulation set_up(const Config& config, Options options);

void add_to(Simulation& simulation, const InteractionConfig& interaction);

}  // namespace forcelink
