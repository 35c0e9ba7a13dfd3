#pragma once

#include <functional>

#include "run/staged_simulation.hpp"

namespace forcelink {

/// Calls `visit` at the start of each stage, on a simulation of its own that makes no step and has the box
/// that the targets so far would give. It throws what the stages would.
void rehearse(const Config& config, System system, const Options& options,
              const std::function<void(StagedSimulation&)>& visit);

}  // namespace forcelink
