// Chooses what part of a pair potential's curve a plot shows.
#pragma once

#include <vector>

#include "plot/range.hpp"

namespace forcelink::check {

/// The wells and the tail, with the foot of the core. The values are finite, and in order along the curve.
plot::Range pair_range(const std::vector<double>& values);

}  // namespace forcelink::check
