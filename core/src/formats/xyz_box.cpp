#include "formats/xyz_box.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "system/box.hpp"
#include "text/letter_case.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

constexpr std::string_view between_numbers = " \t,[]";

std::vector<Vector> read_vectors(const LineReader& reader, std::string_view key, std::string_view value,
                                 std::size_t count) {
  const std::vector<std::string_view> parts = split(value, between_numbers);
  if (parts.size() != 3 * count ||
      !std::ranges::all_of(parts, [](auto part) { return to_number(part).has_value(); }))
    reader.fail(fmt::format("{} must be {} finite numbers in quotes, not {}", key, 3 * count, quote(value)));
  std::vector<Vector> vectors(count);
  for (std::size_t k = 0; k < parts.size(); ++k) vectors[k / 3][k % 3] = *to_number(parts[k]);
  return vectors;
}

std::array<bool, 3> read_pbc(const LineReader& reader, std::string_view value) {
  const std::vector<std::string_view> parts = split(value, between_numbers);
  std::array<bool, 3> periodic{};
  for (std::size_t k = 0; k < 3; ++k) {
    const std::string_view part = parts.size() == 3 ? parts[k] : value;
    const auto is_part = [&](std::string_view word) { return equal_in_any_case(part, word); };
    periodic[k] = std::ranges::any_of(std::array{"T", "true", "1"}, is_part);
    if (!periodic[k] && std::ranges::none_of(std::array{"F", "false", "0"}, is_part))
      reader.fail(fmt::format(R"(pbc must be like "T T F", not {})", quote(value)));
  }
  return periodic;
}

/// The part of `v` that is at right angles to each of the unit vectors, which are so to one another.
Triple<double> normal_part(Triple<double> v, const std::vector<Triple<double>>& units) {
  for (const Triple<double>& unit : units) v = v - unit * dot(unit, v);
  return v;
}

double length(const Triple<double>& v) { return std::hypot(v.x, v.y, v.z); }

/// The least and the greatest coordinate along a direction.
std::pair<double, double> extent(std::span<const Vector> positions, const Triple<double>& direction) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const Vector& position : positions) {
    low = std::min(low, dot(direction, as_triple(position)));
    high = std::max(high, dot(direction, as_triple(position)));
  }
  return {low, high};
}

}  // namespace

Box read_xyz_box(const LineReader& reader, const XyzKeys& keys) {
  Box box;
  const auto lattice = keys.find_in_any_case("Lattice");
  if (lattice) std::ranges::copy(read_vectors(reader, "Lattice", *lattice, 3), box.edges.begin());
  if (const auto origin = keys.find("Origin")) box.origin = read_vectors(reader, "Origin", *origin, 1)[0];
  box.periodic.fill(lattice.has_value());
  if (const auto pbc = keys.find_in_any_case("pbc")) box.periodic = read_pbc(reader, *pbc);
  if (keys.find("dimensions") == "2" || keys.find("forcelink_dimensions") == "2") box.dimensions = 2;
  for (int k = 0; k < box.dimensions; ++k) {
    if (!box.periodic[k] || box.edges[k] != Vector{}) continue;
    reader.fail(lattice
                    ? fmt::format("edge {} of the Lattice has no length, so pbc must have F for it", k + 1)
                    : "pbc makes a direction periodic, but there is no Lattice");
  }
  return box;
}

void complete_edges(Box& box, std::span<const Vector> positions) {
  if (std::ranges::count(box.edges, Vector{}) == 0) return;
  std::vector<Triple<double>> units;
  const auto add_unit = [&](const Triple<double>& v) { return units.emplace_back(v * (1 / length(v))); };
  for (const Vector& edge : box.edges) {
    if (edge != Vector{}) add_unit(normal_part(as_triple(edge), units));
  }

  // A margin of about one spacing gives a volume to particles in a plane, at any scale of length.
  constexpr std::array<Triple<double>, 3> axes = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
  double size = 0;
  for (const Triple<double>& axis : axes) {
    const auto [low, high] = extent(positions, axis);
    size = std::max(size, high - low);
  }
  const double margin = size > 0 ? size / std::cbrt(static_cast<double>(positions.size())) : 1;

  for (std::size_t k = 0; k < 3; ++k) {
    if (box.edges[k] != Vector{}) continue;
    // The edge's own axis serves unless the other edges nearly span that axis. One of the three axes has a
    // normal part of at least 1/√3.
    std::size_t axis = k;
    while (length(normal_part(axes[axis], units)) < 0.5) axis = (axis + 1) % 3;
    const Triple<double> direction = add_unit(normal_part(axes[axis], units));
    const auto [low, high] = extent(positions, direction);
    const Triple<double> origin = as_triple(box.origin);
    box.origin = as_vector(origin + direction * (low - margin / 2 - dot(origin, direction)));
    box.edges[k] = as_vector(direction * (high - low + margin));
  }
}

}  // namespace forcelink
