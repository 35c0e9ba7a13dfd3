#pragma once

#include "backend/backend.hpp"

namespace forcelink {

/// Integrates each interaction that has a tail from its cutoff on. Throws an InputError if that has no finite
/// value.
Tails find_tails(const Model& model, const ForcePlan& plan);

}  // namespace forcelink
