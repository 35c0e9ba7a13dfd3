// Differentiates an expression with respect to r, or to the angle.
#pragma once

#include "formula/graph.hpp"

namespace forcelink::formula {

/// `root` must not depend on dv. At a kink, the slope is that of a side which is constant, if there is one.
Id derivative(Graph& graph, Id root);

}  // namespace forcelink::formula
