#include "report/appearance.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "system/attributes.hpp"
#include "system/box.hpp"
#include "system/cell_list.hpp"

namespace forcelink::report {
namespace {

double quantile(std::vector<double>& values, double fraction) {
  const auto nth =
      values.begin() + static_cast<std::ptrdiff_t>(fraction * static_cast<double>(values.size()));
  std::nth_element(values.begin(), nth, values.end());
  return *nth;
}

/// Guesses each type's radius from nearest-neighbour distances, for a system with no diameters. The nearest
/// neighbours are taken to be of the smallest type.
void guess_radii(const System& system, std::vector<Appearance::Type>& types) {
  const double range = std::min(1.5 * mean_spacing(system), least_width(with_depth(system.box)));
  const CellList cells(system, std::vector<bool>(system.positions.size(), true), range);
  std::vector<std::vector<double>> gaps(types.size());
  std::vector<std::size_t> seen(types.size());
  for (std::size_t i = 0; i < system.positions.size(); ++i) {
    const std::uint32_t type = system.types[i];
    if (seen[type]++ % (types[type].count / 200 + 1) != 0) continue;
    double least = range * range;
    cells.for_each_near(system.positions[i], [&](std::uint32_t other, double distance_squared) {
      if (other != i && distance_squared > 0) least = std::min(least, distance_squared);
    });
    gaps[type].push_back(std::sqrt(least));
  }
  double smallest = range;
  for (std::size_t type = 0; type < types.size(); ++type) {
    if (gaps[type].empty()) continue;
    types[type].radius = quantile(gaps[type], 0.25);
    smallest = std::min(smallest, types[type].radius);
  }
  const double swelling = system.box.dimensions == 3 ? 1.12 : 1;
  for (Appearance::Type& type : types) type.radius = swelling * (type.radius - smallest / 2);
}

/// Each particle's radius from its diameter, or none if the diameters cannot be drawn.
std::vector<double> given_radii(const System& system) {
  std::vector<double> radii = values_of(system, diameter_name);
  const auto is_sound = [](double diameter) { return diameter >= 0 && diameter < 1e100; };
  if (radii.empty() || !std::ranges::all_of(radii, is_sound) || std::ranges::max(radii) == 0) return {};
  for (double& radius : radii) radius /= 2;
  return radii;
}

double median_bond_length(const System& system) {
  const Box box = with_depth(system.box);
  const auto& bonds = system.bonds.members;
  std::vector<double> lengths;
  for (std::size_t k = 0; k < bonds.size(); k += bonds.size() / 1000 + 1) {
    const Vector d = nearest_image(
        box, as_vector(as_triple(system.positions[bonds[k][0]]) - as_triple(system.positions[bonds[k][1]])));
    lengths.push_back(std::hypot(d[0], d[1], d[2]));
  }
  return quantile(lengths, 0.5);
}

/// A colour for each particle by its molecule, or none if bonds join all particles into one molecule.
std::vector<Color> color_molecules(const System& system) {
  std::vector<std::uint32_t> parent(system.positions.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::uint32_t i) {
    while (parent[i] != i) i = parent[i] = parent[parent[i]];
    return i;
  };
  for (const auto& [a, b] : system.bonds.members) {
    const std::uint32_t first = root(a), second = root(b);
    parent[std::max(first, second)] = std::min(first, second);
  }
  std::vector<Color> colors;
  colors.reserve(parent.size());
  std::size_t molecules = 0;
  for (std::uint32_t i = 0; i < parent.size(); ++i)
    colors.push_back(root(i) == i ? nth_color(molecules++) : colors[root(i)]);
  return molecules > 1 ? colors : std::vector<Color>{};
}

}  // namespace

Color nth_color(std::size_t index) {
  constexpr std::array<Color, 12> colors{{{52, 124, 204},
                                          {240, 134, 44},
                                          {48, 166, 124},
                                          {216, 72, 84},
                                          {142, 104, 204},
                                          {232, 190, 56},
                                          {76, 190, 218},
                                          {230, 128, 178},
                                          {140, 186, 72},
                                          {164, 116, 84},
                                          {110, 126, 148},
                                          {70, 78, 170}}};
  return colors[index % colors.size()];
}

double mean_spacing(const System& system) {
  return std::pow(system.box.volume() / static_cast<double>(system.positions.size()),
                  1.0 / system.box.dimensions);
}

Appearance::Appearance(const System& system) : types(system.type_names.size()), radii(given_radii(system)) {
  for (const std::uint32_t type : system.types) ++types[type].count;
  if (radii.empty()) guess_radii(system, types);
  for (std::size_t i = 0; i < radii.size(); ++i) {
    Type& type = types[system.types[i]];
    type.radius += radii[i] / static_cast<double>(type.count);
  }

  std::vector<bool> bonded(types.size());
  for (const auto& [a, b] : system.bonds.members) bonded[system.types[a]] = bonded[system.types[b]] = true;
  const bool has_bonds = !system.bonds.members.empty();
  // In a heap of grains or a tank of water, the bulk is what there is to see.
  const bool may_thin =
      system.box.dimensions == 3 && (has_bonds || std::ranges::count(system.box.periodic, false) == 0);
  std::size_t colors = 0, solvents = 0;
  for (std::size_t k = 0; k < types.size(); ++k) {
    Type& type = types[k];
    const double share = static_cast<double>(type.count) / static_cast<double>(system.positions.size());
    type.solvent = may_thin && !bonded[k] && share > (has_bonds ? 0.4 : 0.9) && share < 1;
    if (type.count > 0) type.color = type.solvent ? Color{196, 208, 222} : nth_color(colors++);
    solvents += type.solvent ? 1 : 0;
  }
  if (!has_bonds) return;

  // Beads are drawn slim enough to show their bonds, except in a solvent, where their clusters matter more.
  const double bond_length = median_bond_length(system);
  bond_radius = 0.2 * bond_length;
  for (std::size_t k = 0; k < types.size(); ++k) {
    if (bonded[k] && radii.empty()) types[k].radius = (solvents > 0 ? 0.5 : 0.38) * bond_length;
  }
  if (colors == 1 && solvents == 0) molecule_colors = color_molecules(system);
}

}  // namespace forcelink::report
