// Turns what a back end measured into what a caller is told.
#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace forcelink {

Observables observables_from(const Tally& tally, const Clock& clock, const Box& box,
                             const IntegratorPlan& integrator);

System state_from(const std::shared_ptr<const System>& start, const Box& box, const Readings& from_device);

/// A slice that has not moved since the clock's start, with the velocities that its first step will see.
std::future<System> starting_state(std::shared_ptr<const System> slice, const Model& model);

}  // namespace forcelink
