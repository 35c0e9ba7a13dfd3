#include "formats/upright.hpp"

#include <algorithm>
#include <cmath>

#include "model/box.hpp"

namespace forcelink {
namespace {

Triple<double> unit(const Triple<double>& v) { return v * (1 / std::hypot(v.x, v.y, v.z)); }

}  // namespace

UprightView::UprightView(const System& system) : system_(system), box_(system.box) {
  auto& [a, b, c] = box_.edges;
  if (box_.dimensions == 2) {
    c = {0, 0, 1};
    box_.origin[2] = -0.5;
    box_.periodic[2] = false;
  }
  const auto last = static_cast<std::size_t>(box_.dimensions - 1);
  if (dot(cross(as_triple(a), as_triple(b)), as_triple(c)) < 0) {
    box_.origin = as_vector(as_triple(box_.origin) + as_triple(box_.edges[last]));
    box_.edges[last] = as_vector(Triple<double>{} - as_triple(box_.edges[last]));
    image_signs_[last] = -1;
  }
  if (a[0] < 0 || a[1] != 0 || a[2] != 0 || b[1] < 0 || b[2] != 0) turn_box();
  for (std::size_t edge = 0; edge < 3; ++edge) {
    if (box_.periodic[edge]) continue;
    image_signs_[edge] = 0;
    enclose_particles(edge);
  }
}

Image UprightView::image(std::size_t i) const {
  const Image& image = system_.images[i];
  return {image[0] * image_signs_[0], image[1] * image_signs_[1], image[2] * image_signs_[2]};
}

Vector UprightView::turned(const Vector& v) const {
  if (!is_turned_) return v;
  const auto along = [&](std::size_t k) { return dot(as_triple(axes_[k]), as_triple(v)); };
  return {along(0), along(1), along(2)};
}

void UprightView::turn_box() {
  auto& [a, b, c] = box_.edges;
  const Triple<double> x = unit(as_triple(a));
  const Triple<double> z = box_.dimensions == 2 ? Triple<double>{0, 0, 1} : unit(cross(x, as_triple(b)));
  axes_ = {as_vector(x), as_vector(cross(z, x)), as_vector(z)};
  is_turned_ = true;
  box_.origin = turned(box_.origin);
  for (Vector& edge : box_.edges) edge = turned(edge);
  a[1] = a[2] = b[2] = 0;
}

void UprightView::enclose_particles(std::size_t edge) {
  double lowest = 0.5;
  double highest = 0.5;
  for (std::size_t i = 0; i < system_.positions.size(); ++i) {
    const double fraction = in_edges(box_, position(i))[edge];
    lowest = std::min(lowest, fraction);
    highest = std::max(highest, fraction);
  }
  // LAMMPS drops a particle that is outside an open face by even a rounding error.
  const bool is_exact = !is_tilted(box_) && box_.origin[edge] == 0;
  const double slack = is_exact ? 0 : 1e-12;
  if (lowest >= slack && highest < 1 - slack) return;
  // The centre stays, so that the frames of a GSD file share their axes.
  constexpr double margin = 1.001;
  const double factor = margin * 2 * std::max(0.5 - lowest, highest - 0.5);
  const Triple<double> old_edge = as_triple(box_.edges[edge]);
  box_.origin = as_vector(as_triple(box_.origin) - old_edge * ((factor - 1) / 2));
  box_.edges[edge] = as_vector(old_edge * factor);
}

}  // namespace forcelink
