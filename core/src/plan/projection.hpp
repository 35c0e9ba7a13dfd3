#pragma once

#include "model/model.hpp"

namespace forcelink {

struct Projection {
  System slice;
  double largest_strain;  ///< by which a held distance was off, over its length
};

/// Puts a model's particles on its constraints, and gives its bodies the velocities of bodies. Each molecule
/// keeps its centre of mass, its momentum and its angular momentum. Throws an InputError if the constraints
/// cannot be met.
Projection projected(const Model& model);

}  // namespace forcelink
