// Proves that an expression is the same with the two particles swapped.
#pragma once

#include "formula/graph.hpp"

namespace forcelink::formula {

/// True if the two differ at most in the order of sums and products, so by rounding. False proves nothing.
bool is_symmetric(const Graph& graph, const std::vector<Id>& roots);

}  // namespace forcelink::formula
