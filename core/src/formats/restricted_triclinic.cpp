#include "formats/restricted_triclinic.hpp"

#include <algorithm>
#include <cmath>

#include "formats/attribute_columns.hpp"
#include "formats/quaternion.hpp"
#include "system/attributes.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

Triple<double> unit(const Triple<double>& v) { return v * (1 / std::hypot(v.x, v.y, v.z)); }

/// The rotation whose matrix has these rows.
formats::Quaternion rotation_of(const std::array<Vector, 3>& m) {
  // Each row is the quaternion times four times one of its own components. The longest row is the most
  // precise.
  const double wx = m[2][1] - m[1][2], wy = m[0][2] - m[2][0], wz = m[1][0] - m[0][1];
  const double xy = m[0][1] + m[1][0], xz = m[0][2] + m[2][0], yz = m[1][2] + m[2][1];
  const std::array<std::array<double, 4>, 4> rows = {{{1 + m[0][0] + m[1][1] + m[2][2], wx, wy, wz},
                                                      {wx, 1 + m[0][0] - m[1][1] - m[2][2], xy, xz},
                                                      {wy, xy, 1 - m[0][0] + m[1][1] - m[2][2], yz},
                                                      {wz, xz, yz, 1 - m[0][0] - m[1][1] + m[2][2]}}};
  std::size_t best = 0;
  for (std::size_t k = 1; k < 4; ++k) {
    if (rows[k][k] > rows[best][best]) best = k;
  }
  return formats::Quaternion::of(rows[best]).normalised();
}

/// Replaces each particle's values of the attributes `names` by what `change` makes of them.
template <std::size_t size> void change_rows(Attributes& attributes, const auto& names, const auto& change) {
  std::array<std::vector<double>, size> parts;
  for (std::size_t k = 0; k < size; ++k) parts[k] = std::move(attributes.at(names[k]));
  for (std::size_t i = 0; i < parts[0].size(); ++i) {
    const std::array<double, size> row = change(row_of(parts, i));
    for (std::size_t k = 0; k < size; ++k) parts[k][i] = row[k];
  }
  for (std::size_t k = 0; k < size; ++k) attributes.at(names[k]) = std::move(parts[k]);
}

}  // namespace

RestrictedTriclinic::RestrictedTriclinic(const System& system) : system_(system), box_(system.box) {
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

Image RestrictedTriclinic::image(std::size_t i) const {
  const Image& image = system_.images[i];
  const auto flag = [&](std::size_t k) {
    return static_cast<std::int32_t>(std::int64_t{image[k]} * image_signs_[k]);
  };
  return {flag(0), flag(1), flag(2)};
}

Vector RestrictedTriclinic::turned(const Vector& v) const {
  if (!is_turned_) return v;
  const auto along = [&](std::size_t k) { return dot(as_triple(axes_[k]), as_triple(v)); };
  return {along(0), along(1), along(2)};
}

void RestrictedTriclinic::turn_box() {
  auto& [a, b, c] = box_.edges;
  const Triple<double> x = unit(as_triple(a));
  const Triple<double> z = box_.dimensions == 2 ? Triple<double>{0, 0, 1} : unit(cross(x, as_triple(b)));
  axes_ = {as_vector(x), as_vector(cross(z, x)), as_vector(z)};
  is_turned_ = true;
  box_.origin = turned(box_.origin);
  for (Vector& edge : box_.edges) edge = turned(edge);
  a[1] = a[2] = b[2] = 0;
  turn_attributes();
}

void RestrictedTriclinic::turn_attributes() {
  attributes_ = system_.attributes;
  const auto has = [&](const std::string& name) { return system_.attributes.contains(name); };
  for (const auto& [name, values] : system_.attributes) {
    if (!name.ends_with("_x") || name == inertia_names[0]) continue;
    const std::vector<std::string> names = attribute_names(name.substr(0, name.size() - 2), 3);
    if (!names.empty() && std::ranges::all_of(names, has))
      change_rows<3>(attributes_, names, [&](const Vector& vector) { return turned(vector); });
  }
  if (!has(orientation_names[0]) && !has(inertia_names[0])) return;
  for (const char* const name : orientation_names) attributes_[name] = values_of(system_, name);
  const formats::Quaternion rotation = rotation_of(axes_);
  change_rows<4>(attributes_, orientation_names, [&](const std::array<double, 4>& orientation) {
    return (rotation * formats::Quaternion::of(orientation)).numbers();
  });
}

void RestrictedTriclinic::enclose_particles(std::size_t edge) {
  double lowest = 0.5;
  double highest = 0.5;
  for (std::size_t i = 0; i < system_.positions.size(); ++i) {
    const double fraction = in_edges(box_, position(i))[edge];
    lowest = std::min(lowest, fraction);
    highest = std::max(highest, fraction);
  }
  // LAMMPS drops a particle that is outside a non-periodic face by even a rounding error.
  const bool is_exact = !is_tilted(box_) && box_.origin[edge] == 0;
  const double slack = is_exact ? 0 : 1e-12;
  if (lowest >= slack && highest < 1 - slack) return;
  // The box keeps its centre, so that the frames of a GSD file share their axes.
  constexpr double margin = 1.001;
  const double factor = margin * 2 * std::max(0.5 - lowest, highest - 0.5);
  const Triple<double> old_edge = as_triple(box_.edges[edge]);
  box_.origin = as_vector(as_triple(box_.origin) - old_edge * ((factor - 1) / 2));
  box_.edges[edge] = as_vector(old_edge * factor);
}

}  // namespace forcelink
