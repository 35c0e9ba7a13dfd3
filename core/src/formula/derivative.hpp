// Differentiates an expression with respect to r, the angle or a coordinate of a field.
#pragma once

#include "formula/graph.hpp"

namespace forcelink::formula {

/// `root` must not depend on dv. At a kink, the slope is that of a side which is constant, if there is one.
Id derivative(Graph& graph, Id root);

/// The same for a field, with respect to one of its inputs.
Id partial_derivative(Graph& graph, Id root, Id input);

}  // namespace forcelink::formula
