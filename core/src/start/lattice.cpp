#include "start/lattice.hpp"

#include <algorithm>
#include <map>
#include <numbers>
#include <numeric>
#include <utility>

#include <fmt/ranges.h>

#include "start/arguments.hpp"
#include "start/copies.hpp"
#include "start/draws.hpp"
#include "start/mixture.hpp"
#include "start/noise_stream.hpp"
#include "start/velocities.hpp"
#include "system/box.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

struct UnitCell {
  int dimensions;
  std::vector<Vector> basis;  ///< in fractions of the sides
  Vector sides{1, 1, 1};      ///< in proportion
};

UnitCell unit_cell(const std::string& kind) {
  const std::map<std::string, UnitCell> cells = {
      {"sc", {3, {{0, 0, 0}}}},
      {"bcc", {3, {{0, 0, 0}, {0.5, 0.5, 0.5}}}},
      {"fcc", {3, {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}}}},
      {"diamond",
       {3,
        {{0, 0, 0},
         {0.25, 0.25, 0.25},
         {0.5, 0.5, 0},
         {0.75, 0.75, 0.25},
         {0.5, 0, 0.5},
         {0.75, 0.25, 0.75},
         {0, 0.5, 0.5},
         {0.25, 0.75, 0.75}}}},
      {"hcp",
       {3,
        {{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 5.0 / 6, 0.5}, {0, 1.0 / 3, 0.5}},
        {1, std::numbers::sqrt3, std::sqrt(8.0 / 3)}}},
      {"square", {2, {{0, 0, 0}}}},
      {"hex", {2, {{0, 0, 0}, {0.5, 0.5, 0}}, {1, std::numbers::sqrt3, 1}}}};
  if (cells.contains(kind)) return cells.at(kind);
  std::vector<std::string> kinds;
  kinds.reserve(cells.size());
  for (const auto& [name, cell] : cells) kinds.push_back(name);
  throw ArgumentError("lattice",
                      fmt::format("unknown lattice {} (valid here: {})", quote(kind), join_names(kinds)));
}

/// With the lattice's basis at each point, and the sides that it has.
UnitCell scaled_cell(const Lattice& lattice) {
  UnitCell cell = unit_cell(lattice.kind);
  if (lattice.c_over_a) {
    if (cell.dimensions == 2) throw ArgumentError("c_over_a", "there is no third axis in two dimensions");
    expect_above_zero("c_over_a", *lattice.c_over_a);
    cell.sides[2] = *lattice.c_over_a;
  }
  constexpr std::size_t most_sites = 10000;
  if (lattice.basis.size() > most_sites)
    throw ArgumentError("basis", fmt::format("it is past the limit of {} sites", most_sites));
  for (const Vector& point : lattice.basis.empty() ? std::vector<Vector>() : std::exchange(cell.basis, {})) {
    for (std::size_t k = 0; k < lattice.basis.size(); ++k) {
      const std::string argument = fmt::format("basis[{}].at", k);
      Vector site = as_vector(as_triple(point) + as_triple(lattice.basis[k].at));
      if (!is_finite(as_triple(site))) throw ArgumentError(argument, "must be finite");
      if (cell.dimensions == 2 && site[2] != 0)
        throw ArgumentError(argument, "in two dimensions, z must be 0");
      for (double& fraction : site) fraction -= std::floor(fraction);
      const auto coincides = [&](const Vector& other) {
        return norm(as_triple(nearest_image(Box::rectangular({1, 1, 1}),
                                            as_vector(as_triple(site) - as_triple(other))))) < 1e-6;
      };
      if (std::ranges::any_of(cell.basis, coincides))
        throw ArgumentError(
            argument,
            fmt::format(
                R"(the lattice {} puts another site there already. For a list of all sites, use "{}")",
                quote(lattice.kind), cell.dimensions == 2 ? "square" : "sc"));
      cell.basis.push_back(site);
    }
  }
  if (lattice.constant && lattice.density != 0)
    throw ArgumentError("constant", R"(does not go with "density")");
  if (lattice.constant) expect_above_zero("constant", *lattice.constant);
  const auto side_for_density = [&] {
    const double cube =
        volume_at(lattice.density, double(cell.basis.size())) / (cell.sides[1] * cell.sides[2]);
    return cell.dimensions == 2 ? std::sqrt(cube) : std::cbrt(cube);
  };
  const double scale = lattice.constant ? *lattice.constant : side_for_density();
  for (double& side : cell.sides) side *= scale;
  return cell;
}

double density_of(const UnitCell& cell) {
  return double(cell.basis.size()) /
         (cell.sides[0] * cell.sides[1] * (cell.dimensions == 2 ? 1 : cell.sides[2]));
}

/// The system has the sites from `first` on.
void give_types_of_basis(System& system, const Lattice& lattice, std::uint64_t first) {
  std::vector<ParticleType> types = lattice.types;
  check_types(types);
  for (std::size_t k = 0; k < types.size(); ++k) {
    if (types[k].fraction)
      throw ArgumentError(fmt::format("types[{}].fraction", k), R"(the "basis" gives the types)");
  }
  std::vector<std::uint32_t> of_site;
  for (const BasisSite& site : lattice.basis) {
    expect_type_name(fmt::format("basis[{}].type", of_site.size()), site.type);
    of_site.push_back(
        std::uint32_t(std::ranges::find(types, site.type, &ParticleType::name) - types.begin()));
    if (of_site.back() == types.size()) types.push_back({site.type});
  }
  for (std::size_t k = 0; k < lattice.types.size(); ++k) {
    if (std::ranges::count(of_site, k) == 0)
      throw ArgumentError(fmt::format("types[{}].name", k),
                          fmt::format("no site of the basis has the type {}", quote(types[k].name)));
  }
  for (std::size_t i = 0; i < system.positions.size(); ++i)
    system.types.push_back(of_site[(first + i) % of_site.size()]);
  describe_types(system, types);
}

/// Gives the first and the last layer the same distance from the faces across `axis`.
void centre(std::vector<Vector>& basis, std::size_t axis) {
  const auto [first, last] =
      std::ranges::minmax(basis, {}, [axis](const Vector& site) { return site[axis]; });
  for (Vector& site : basis) site[axis] += (1 - last[axis] - first[axis]) / 2;
}

void enlarge(Box& box, int axis, double length) {
  const std::string argument = fmt::format("box[{}]", axis);
  if (axis >= box.dimensions) throw ArgumentError(argument, "there is no third axis in two dimensions");
  expect_above_zero(argument, length);
  double& edge = box.edges[axis][axis];
  constexpr double rounding = 1e-6;  // of a density that was typed in
  if (length < edge * (1 - rounding))
    throw ArgumentError(argument, fmt::format("{} is less than the lattice's own {:.12g}", length, edge));
  edge = length;
}

void displace_sites(System& system, double jitter, std::uint64_t seed, std::uint64_t first) {
  expect_zero_or_more("jitter", jitter);
  if (jitter == 0) return;
  if (jitter > longest_edge(system.box))
    throw ArgumentError("jitter", fmt::format("{:g} is more than the length of the box", jitter));
  const std::uint64_t key = stream_key(seed, Purpose::initial_positions);
  for (std::size_t i = 0; i < system.positions.size(); ++i) {
    Draws draws(key, first + i);
    for (int axis = 0; axis < system.box.dimensions; ++axis)
      system.positions[i][axis] += draws.between(-jitter, jitter);
  }
}

/// The sites from `first` to `end`, or to the last, at rest. Returns how many there are in all.
std::uint64_t make_sites(const Lattice& lattice, std::uint64_t first, std::uint64_t end, System& system) {
  UnitCell cell = scaled_cell(lattice);
  const std::array<std::uint64_t, 3> cells = checked_copies("cells", lattice.cells, cell.dimensions);
  const std::uint64_t count = count_copies(cell.basis.size(), cells, max_particles);
  if (count > max_particles) {
    throw ArgumentError("cells", fmt::format("{} cells hold too many particles; the limit is {}",
                                             fmt::join(cells.begin(), cells.begin() + cell.dimensions, " x "),
                                             max_particles));
  }
  if (!lattice.constant) volume_at(lattice.density, static_cast<double>(count));

  system.box = Box::rectangular({1, 1, 1});
  system.box.dimensions = cell.dimensions;
  system.box.periodic = lattice.periodic;
  for (int axis = 0; axis < cell.dimensions; ++axis) {
    system.box.edges[axis][axis] = static_cast<double>(cells[axis]) * cell.sides[axis];
    if (!lattice.periodic[axis] || lattice.box[axis]) centre(cell.basis, axis);
  }
  for (int axis = 0; axis < 3; ++axis) {
    if (const std::optional<double> length = lattice.box[axis]) enlarge(system.box, axis, *length);
  }
  end = std::min(end, count);
  system.positions.reserve(end - first);
  for (std::uint64_t ordinal = first; ordinal < end; ++ordinal) {
    Vector& site = system.positions.emplace_back(cell.basis[ordinal % cell.basis.size()]);
    std::uint64_t corner = ordinal / cell.basis.size();
    for (std::size_t axis = 0; axis < 3; corner /= cells[axis++])
      site[axis] = (static_cast<double>(corner % cells[axis]) + site[axis]) * cell.sides[axis];
  }
  displace_sites(system, lattice.jitter, lattice.seed, first);
  lattice.basis.empty() ? mix_types(system, lattice.types, lattice.seed, count, first)
                        : give_types_of_basis(system, lattice, first);
  return count;
}

}  // namespace

int lattice_dimensions(const std::string& kind) { return unit_cell(kind).dimensions; }

std::size_t lattice_sites(const Lattice& lattice) { return scaled_cell(lattice).basis.size(); }
double lattice_density(const Lattice& lattice) { return density_of(scaled_cell(lattice)); }

std::uint64_t checked_site_count(const Lattice& lattice) {
  expect_zero_or_more("temperature", lattice.temperature);
  System none;
  return make_sites(lattice, 0, 0, none);
}

System make_lattice(const Lattice& lattice, Units units) {
  return marked_as_generated(make_lattice(lattice, units, {}));
}

System make_lattice(const Lattice& lattice, Units units, const Slicing& share) {
  System system{.units = units};
  make_sites(lattice, share.first_ordinal(),
             share.are_several() ? share.first_ordinal_of(share.index() + 1) : max_particles, system);
  if (share.are_several()) {
    system.ids.resize(system.positions.size());
    std::iota(system.ids.begin(), system.ids.end(), std::int64_t{1} + share.first_ordinal());
  }
  draw_velocities(system, lattice.temperature, lattice.seed, 0, share);
  return system;
}

}  // namespace forcelink
