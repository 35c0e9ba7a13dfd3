#include "system/box.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace forcelink {
namespace {

/// At right angles to the other two edges, and as long as the area of their face.
Triple<double> face(const Box& box, std::size_t edge) {
  return cross(as_triple(box.edges[(edge + 1) % 3]), as_triple(box.edges[(edge + 2) % 3]));
}

/// A quotient gives exactly 1 on an upper face, where a product with the inverse might fall short.
Vector along_edges(const Box& box, const Triple<double>& d) {
  if (!is_tilted(box)) return {d.x / box.edges[0][0], d.y / box.edges[1][1], d.z / box.edges[2][2]};
  const auto along = [&](std::size_t k) {
    return dot(d, face(box, k)) / dot(as_triple(box.edges[k]), face(box, k));
  };
  return {along(0), along(1), along(2)};
}

}  // namespace

double Box::volume() const {
  return std::abs(dimensions == 2 ? face(*this, 2).z : dot(as_triple(edges[2]), face(*this, 2)));
}

Vector Box::unwrapped(const Vector& position, const Image& image) const {
  return as_vector(
      as_triple(position) +
      forcelink::edges(*this).times(Triple<std::int32_t>{image[0], image[1], image[2]}.as<double>()));
}

Box with_depth(Box box) {
  if (box.dimensions == 2) {
    box.edges[2] = {0, 0, 1};
    box.origin[2] = 0;
    box.periodic[2] = false;
  }
  return box;
}

bool is_tilted(const Box& box) {
  const Matrix<double> m = edges(box);
  return m.xy != 0 || m.xz != 0 || m.yz != 0 || m.yx != 0 || m.zx != 0 || m.zy != 0;
}

Matrix<double> edges(const Box& box) {
  const auto& [a, b, c] = box.edges;
  return {a[0], b[1], c[2], b[0], c[0], c[1], a[1], a[2], b[2]};
}

Matrix<double> inverse_edges(const Box& box) {
  return edges(
      {.edges = {along_edges(box, {1, 0, 0}), along_edges(box, {0, 1, 0}), along_edges(box, {0, 0, 1})}});
}

Box with_edges(Box box, const Matrix<double>& edges) {
  box.edges = {
      {{edges.xx, edges.yx, edges.zx}, {edges.xy, edges.yy, edges.zy}, {edges.xz, edges.yz, edges.zz}}};
  return box;
}

Matrix<double> inverse(const Matrix<double>& matrix) { return inverse_edges(with_edges({}, matrix)); }

Vector in_edges(const Box& box, const Vector& position) {
  return along_edges(box, as_triple(position) - as_triple(box.origin));
}

Vector widths(const Box& box) {
  Vector result{};
  for (std::size_t k = 0; k < 3; ++k) {
    const Triple<double> normal = face(box, k);
    result[k] =
        std::abs(is_tilted(box) ? dot(as_triple(box.edges[k]), normal) / std::sqrt(dot(normal, normal))
                                : box.edges[k][k]);
  }
  return result;
}

int periodic_axes(const std::array<bool, 3>& periodic, int dimensions) {
  return static_cast<int>(std::count(periodic.begin(), periodic.begin() + dimensions, true));
}

double ball_volume(double radius, int dimensions) {
  return std::numbers::pi * radius * radius * (dimensions == 2 ? 1 : radius * 4 / 3);
}

double least_width(const Box& box) {
  const Vector width = widths(box);
  double least = std::numeric_limits<double>::infinity();
  for (int k = 0; k < box.dimensions; ++k) {
    if (box.periodic[k]) least = std::min(least, width[k]);
  }
  return least;
}

double edge_length(const Box& box, std::size_t edge) {
  return std::hypot(box.edges[edge][0], box.edges[edge][1], box.edges[edge][2]);
}

double total_edge_length(const Box& box) {
  return edge_length(box, 0) + edge_length(box, 1) + edge_length(box, 2);
}

bool wrap(const Box& box, Vector& position, Image& image) {
  Vector crossed = in_edges(box, position);
  for (std::size_t k = 0; k < 3; ++k) {
    crossed[k] = box.periodic[k] ? std::floor(crossed[k]) : 0;
    if (!(std::abs(crossed[k] + image[k]) <= std::numeric_limits<std::int32_t>::max())) return false;
  }
  position = as_vector(as_triple(position) - edges(box).times(as_triple(crossed)));
  for (std::size_t k = 0; k < 3; ++k) image[k] = static_cast<std::int32_t>(image[k] + crossed[k]);
  return true;
}

Vector nearest_image(const Box& box, const Vector& separation) {
  Vector crossed = along_edges(box, as_triple(separation));
  for (std::size_t k = 0; k < 3; ++k) crossed[k] = box.periodic[k] ? std::nearbyint(crossed[k]) : 0;
  return as_vector(as_triple(separation) - edges(box).times(as_triple(crossed)));
}

Box stretched(const Box& box, const Deformation& by) {
  Box result = box;
  for (Vector& edge : result.edges) edge = as_vector(by.times(as_triple(edge)));
  const Triple<double> half{0.5, 0.5, 0.5};
  result.origin = as_vector(as_triple(box.origin) + (edges(box).times(half) - edges(result).times(half)));
  return result;
}

}  // namespace forcelink
