// The geometry of a Box. A box of two dimensions must have come through checked_system().
#pragma once

#include <forcelink/system.hpp>

#include "physics/coordinates.hpp"
#include "physics/deformation.hpp"

namespace forcelink {

inline Triple<double> as_triple(const Vector& v) { return {v[0], v[1], v[2]}; }
inline Vector as_vector(const Triple<double>& v) { return {v.x, v.y, v.z}; }

/// The box, with a third edge that can be inverted also in two dimensions.
Box with_depth(Box box);

/// Whether an edge is not along its own axis.
bool is_tilted(const Box& box);

/// From fractions of the edges to space.
Matrix<double> edges(const Box& box);
Matrix<double> inverse_edges(const Box& box);
Box with_edges(Box box, const Matrix<double>& edges);
Matrix<double> inverse(const Matrix<double>& matrix);

/// A position in fractions of the edges, from the origin.
Vector in_edges(const Box& box, const Vector& position);

/// The distances between opposite faces.
Vector widths(const Box& box);

/// How many of the first `dimensions` axes are periodic.
int periodic_axes(const std::array<bool, 3>& periodic, int dimensions);

/// In two dimensions, the area of a disc.
double ball_volume(double radius, int dimensions);

/// Across the periodic edges alone; infinite if there is none.
double least_width(const Box& box);

double edge_length(const Box& box, std::size_t edge);
double total_edge_length(const Box& box);

/// Moves a position into the box along the periodic edges, and adds the edges crossed to `image`. One that is
/// inside already stays as it is, to the bit. Returns false, and changes nothing, if `image` would overflow.
bool wrap(const Box& box, Vector& position, Image& image);

/// The shortest of the images of `separation`, provided that it is shorter than half the least width.
Vector nearest_image(const Box& box, const Vector& separation);

/// About its centre.
Box stretched(const Box& box, const Deformation& by);

}  // namespace forcelink
