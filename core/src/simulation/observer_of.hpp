#pragma once

#include <forcelink/simulation.hpp>

#include "observe/observer.hpp"

namespace forcelink {

/// For the outputs of a run, which keep arrays on the device from one step to another.
observing::Observer& observer_of(Simulation& simulation);

}  // namespace forcelink
