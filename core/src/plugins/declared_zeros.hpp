// Holds a plugin to its word on where it is 0. A false word would drop pairs from lists without a sign.
#pragma once

#include "plugins/force.hpp"

namespace forcelink {

/// Throws an ArgumentError if the potential is not 0 at a sample of the distances where it says so. What
/// cannot be sampled is taken out of what it says.
void check_declared_zeros(const Force& force, Potential& potential, const Circumstances& circumstances);

}  // namespace forcelink
