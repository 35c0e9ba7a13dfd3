#include "model/box.hpp"

#include <algorithm>
#include <cmath>

namespace forcelink {
namespace {

/// By back substitution: a division gives exactly 1 on an upper face, where a product might fall short.
Triple<double> in_edges(const Box& box, const Vector& position) {
  const Triple<double> d = as_triple(position) - as_triple(box.origin);
  const double z = d.z / box.lengths[2];
  const double y = (d.y - box.yz * z) / box.lengths[1];
  return {(d.x - box.xy * y - box.xz * z) / box.lengths[0], y, z};
}

}  // namespace

Triangular<double> edges(const Box& box) {
  return {box.lengths[0], box.lengths[1], box.lengths[2], box.xy, box.xz, box.yz};
}

Triangular<double> inverse_edges(const Box& box) {
  const auto [x, y, z] = box.lengths;
  return {1 / x, 1 / y, 1 / z, -box.xy / x / y, (box.xy / y * box.yz - box.xz) / x / z, -box.yz / y / z};
}

Vector widths(const Box& box) {
  if (!is_tilted(box)) return box.lengths;
  const Triangular<double> m = inverse_edges(box);
  return {1 / std::hypot(m.xx, m.xy, m.xz), 1 / std::hypot(m.yy, m.yz), box.lengths[2]};
}

double least_width(const Box& box) { return std::ranges::min(widths(box)); }

double total_edge_length(const Box& box) {
  return box.lengths[0] + std::hypot(box.xy, box.lengths[1]) + std::hypot(box.xz, box.yz, box.lengths[2]);
}

Vector wrapped(const Box& box, const Vector& position) {
  const Triple<double> f = in_edges(box, position);
  return as_vector(as_triple(position) -
                   edges(box).times({std::floor(f.x), std::floor(f.y), std::floor(f.z)}));
}

Fraction to_fraction(const Box& box, const Vector& position) {
  const auto bits = [](double fraction) {
    const double inside = fraction - std::floor(fraction);  // 1 for a tiny negative fraction
    return inside < 1 ? static_cast<std::uint64_t>(inside * 0x1p64) : 0;
  };
  const Triple<double> f = in_edges(box, position);
  return {bits(f.x), bits(f.y), bits(f.z)};
}

}  // namespace forcelink
