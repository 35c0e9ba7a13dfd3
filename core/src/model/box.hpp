// The geometry of a Box.
#pragma once

#include <forcelink/system.hpp>

#include "physics/coordinates.hpp"

namespace forcelink {

inline Triple<double> as_triple(const Vector& v) { return {v[0], v[1], v[2]}; }
inline Vector as_vector(const Triple<double>& v) { return {v.x, v.y, v.z}; }

inline bool is_tilted(const Box& box) { return box.xy != 0 || box.xz != 0 || box.yz != 0; }

/// From fractions of the edges to space.
Triangular<double> edges(const Box& box);
Triangular<double> inverse_edges(const Box& box);

/// The distances between opposite faces.
Vector widths(const Box& box);
double least_width(const Box& box);
double total_edge_length(const Box& box);

/// The image inside the box. A position that is inside already stays as it is, to the bit.
Vector wrapped(const Box& box, const Vector& position);

Fraction to_fraction(const Box& box, const Vector& position);

}  // namespace forcelink
