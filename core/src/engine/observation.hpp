// Turns what a back end measured into what a caller is told.
#pragma once

#include <memory>

#include "backend/backend.hpp"

namespace forcelink {

Observables observables_from(const Tally& tally, const Model& model, const Box& box,
                             const IntegratorPlan& integrator);

System state_from(const std::shared_ptr<const System>& start, const Box& box, const Readings& from_device);

/// The model's system, with the velocities that its first step will see.
System starting_state(const Model& model);

}  // namespace forcelink
