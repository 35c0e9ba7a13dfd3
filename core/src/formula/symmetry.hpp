// Proves that an expression is the same with qi and qj swapped.
#pragma once

#include "formula/graph.hpp"

namespace forcelink::formula {

/// True if the two differ at most in the order of sums and products, so by rounding. False proves nothing.
bool is_symmetric_in_charges(const Graph& graph, const std::vector<Id>& roots);

}  // namespace forcelink::formula
