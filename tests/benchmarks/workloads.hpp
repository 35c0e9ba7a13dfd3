// The systems that are timed. docs/performance.md describes them.
#pragma once

#include <cmath>
#include <map>
#include <random>
#include <string>
#include <vector>

#include <fmt/os.h>
#include <forcelink/forcelink.hpp>

namespace forcelink::benchmark {

struct Workload {
  std::vector<std::uint64_t> sizes;  ///< timed by default
  /// Per particle, once melted, as HOOMD-blue, OpenMM and LAMMPS find them.
  double potential_energy, temperature;
  std::uint32_t type_count;
  ForceChoice force;
  Parameters params;
  /// For one that is not the melting crystal with that force.
  Simulation (*make)(std::uint64_t count, const Options& options) = nullptr;
  double energy_spread = 0;  ///< by which the potential energy still relaxes
  /// For one that no other engine has run: whether it has gone from one state to the other as it must.
  bool (*judge)(const Observables& start, const Observables& end) = nullptr;
  std::uint64_t most_warm_up = UINT64_MAX;
};

inline std::uint64_t cells_for(std::uint64_t count, std::uint64_t basis) {
  const auto cells = static_cast<std::uint64_t>(
      std::llround(std::cbrt(static_cast<double>(count) / static_cast<double>(basis))));
  if (basis * cells * cells * cells != count)
    throw InputError(fmt::format("{} is not {} times a cube", count, basis));
  return cells;
}

inline const Parameters unit_lj = {{"epsilon", 1}, {"sigma", 1}};

inline Simulation melting(const Lattice& lattice, const Options& options, Shift shift) {
  Simulation physics(make_lattice(lattice), options);
  physics.set_integrator(Nve{0.005});
  physics.add_interaction("all", "all", "lj", 2.5, unit_lj, shift);
  return physics;
}

inline Lattice hot_crystal(std::uint64_t count) {
  const std::uint64_t cells = cells_for(count, 4);
  return {"fcc", {cells, cells, cells}, 0.8442, 1.44};
}

/// The liquid that `lj` ends as, held at its temperature, and at its pressure if it has a piston.
template <bool has_piston> Simulation in_bath(std::uint64_t count, const Options& options) {
  Simulation physics = melting(hot_crystal(count), options, Shift::no);
  physics.simulate(1000);
  const double pressure = physics.observe().pressure;
  physics.set_integrator(has_piston ? Integrator(Npt{0.005, 0.698, 0.5, pressure, 5})
                                    : Nvt{0.005, 0.698, 0.5});
  return physics;
}

/// It fills a thousandth of its box.
inline Simulation droplet(std::uint64_t count, const Options& options) {
  Lattice lattice = hot_crystal(count);
  lattice.box.fill(10 * std::cbrt(static_cast<double>(count) / lattice.density));
  return melting(lattice, options, Shift::yes);
}

/// Kremer-Grest chains of 100, which start as one path to and fro through a cubic lattice.
inline Simulation polymer(std::uint64_t count, const Options& options) {
  const std::uint64_t side = cells_for(count, 1);
  System system = make_lattice({"sc", {side, side, side}, 0.85, 1});
  const auto on_path = [&](std::uint64_t k) {
    const std::uint64_t row = k / side;
    const std::uint64_t x = row % 2 == 0 ? k % side : side - 1 - k % side;
    const std::uint64_t y = row / side % 2 == 0 ? row % side : side - 1 - row % side;
    return (row / side * side + y) * side + x;
  };
  const std::vector<Vector> sites = system.positions;
  for (std::uint32_t k = 0; k < count; ++k) {
    system.positions[k] = sites[on_path(k)];
    if (k % 100 != 0) system.bonds.members.push_back({k - 1, k});
  }
  Simulation physics(std::move(system), options);
  physics.set_integrator(Langevin{.dt = 0.01, .temperature = 1, .damping = 2});
  physics.add_interaction("all", "all", "lj", std::pow(2, 1.0 / 6), {{"epsilon", 1}, {"sigma", 1}},
                          Shift::yes);
  physics.add_bonded(Bonded::bonds, "all", "fene", {{"k", 30}, {"r0", 1.5}});
  return physics;
}

inline Simulation dpd(std::uint64_t count, const Options& options) {
  const std::uint64_t cells = cells_for(count, 4);
  Simulation physics(make_lattice({"fcc", {cells, cells, cells}, 3, 1}), options);
  physics.set_integrator(Nve{0.01});
  physics.add_interaction("all", "all", "dpd", 1, {{"a", 25}, {"gamma", 4.5}, {"temperature", 1}});
  return physics;
}

/// As LAMMPS's own benchmark: a crystal that starts at 1,600 K.
inline Simulation copper(std::uint64_t count, const Options& options) {
  const std::uint64_t cells = cells_for(count, 4);
  System system = make_lattice({"fcc", {cells, cells, cells}, 4 / std::pow(3.615, 3)});
  system.units = Units::metal;
  system.masses.assign(count, 63.546);
  draw_velocities(system, 1600, 1);
  Simulation physics(std::move(system), options);
  physics.set_integrator(Nve{0.005});
  physics.add_interaction("all", "all", "eam", {}, {{"file", FORCELINK_EXAMPLES "/copper/copper.eam.alloy"}});
  return physics;
}

/// Tersoff's silicon, from a perfect crystal at 300 K.
inline Simulation silicon(std::uint64_t count, const Options& options) {
  const std::uint64_t cells = cells_for(count, 8);
  const Lattice crystal{.kind = "diamond",
                        .cells = {cells, cells, cells},
                        .temperature = 300,
                        .types = {{.name = "Si", .mass = 28.0855}},
                        .constant = 5.432};
  Simulation physics(make_lattice(crystal, Units::metal), options);
  physics.set_integrator(Nve{0.001});
  physics.add_interaction("all", "all", "tersoff", {},
                          {{"file", FORCELINK_EXAMPLES "/silicon/silicon.tersoff"}});
  return physics;
}

/// A dense packing of grains of 0.8 to 1.2, which noise keeps shaking.
inline Simulation granular(std::uint64_t count, const Options& options) {
  const std::uint64_t cells = cells_for(count, 4);
  System system = make_lattice({"fcc", {cells, cells, cells}, 1.2, 1});
  std::mt19937_64 bits;
  for (std::uint64_t i = 0; i < count; ++i)
    system.attributes["diameter"].push_back(0.8 + 0.4 * static_cast<double>(bits() >> 11) * 0x1p-53);
  Simulation physics(std::move(system), options);
  physics.set_integrator(Langevin{.dt = 0.001, .temperature = 1, .damping = 1});
  physics.add_interaction("all", "all", "hertz_mindlin", {},
                          {{"young", 1e5}, {"poisson", 0.3}, {"restitution", 0.5}, {"friction", 0.5}});
  return physics;
}

inline Simulation sheared(std::uint64_t count, const Options& options) {
  Simulation physics = in_bath<false>(count, options);
  physics.set_driving({.shear = {0.01}});
  return physics;
}

/// What it inserts is at rest and out of range, so the energy stays.
inline Simulation droplet_with_source(std::uint64_t count, const Options& options) {
  Simulation physics = droplet(count, options);
  const Box box = physics.box();
  const double side = box.edges[0][0];
  const auto one = [pattern = completed({.box = box, .positions = {{}}})](
                       std::uint64_t /*number*/, std::uint64_t /*seed*/) { return pattern; };
  physics.set_driving({.sources = {{.counter = "inserted",
                                    .make = one,
                                    .region = {Vector{side / 2, side / 2, side / 2},
                                               Vector{0.9 * side, 0.9 * side, 0.9 * side}},
                                    .rate = 200,
                                    .min_distance = 2.5}}});
  return physics;
}

inline Simulation tested_polymer(std::uint64_t count, const Options& options) {
  Simulation physics = polymer(count, options);
  physics.set_driving({.events = {{.counter = "broken",
                                   .bonds = "all",
                                   .test = Formula{"", "r > 1.45"},
                                   .is_rate = false,
                                   .breaks = true}}});
  return physics;
}

/// The packing of `granular`, between walls.
template <bool in_mesh> Simulation walled_grains(std::uint64_t count, const Options& options) {
  System system = granular(count, {.device = "cpu"}).state();
  set_periodic(system, {false, false, false});
  const double low = -0.53, high = system.box.edges[0][0] * (1 - 0.5 / double(cells_for(count, 4))) + 0.53;
  Simulation physics(std::move(system), options);
  physics.set_integrator(Langevin{.dt = 0.001, .temperature = 1, .damping = 1});
  const Parameters glass = {{"young", 1e5}, {"poisson", 0.3}, {"restitution", 0.5}, {"friction", 0.5}};
  physics.add_interaction("all", "all", "hertz_mindlin", {}, glass);
  constexpr int squares = 92;
  TriangleMesh mesh;
  for (std::size_t face = 0; face < 6; ++face) {
    const auto point = [&](int u, int v) {
      Vector at{};
      at[face % 3] = face < 3 ? low : high;
      at[(face + 1) % 3] = low + (high - low) * u / squares;
      at[(face + 2) % 3] = low + (high - low) * v / squares;
      return at;
    };
    Vector normal{};
    normal[face % 3] = face < 3 ? 1 : -1;
    if (!in_mesh) physics.add_wall("all", Plane{point(0, 0), normal}, "hertz_mindlin", {}, glass);
    for (int u = 0; in_mesh && u < squares; ++u) {
      for (int v = 0; v < squares; ++v) {
        mesh.triangles.push_back({point(u, v), point(u + 1, v), point(u, v + 1)});
        mesh.triangles.push_back({point(u + 1, v + 1), point(u + 1, v), point(u, v + 1)});
      }
    }
  }
  if (!in_mesh) return physics;
  physics.add_wall("all", mesh, "hertz_mindlin", {}, glass);
  physics.set_wall_movement(1, {.displacement = {"0.001*sin(t)", "", ""}});
  return physics;
}

inline Simulation stars(std::uint64_t count, const Options& options) {
  const std::uint64_t side = cells_for(count, 1);
  System system = make_lattice({"sc", {side, side, side}, static_cast<double>(count), 0.2});
  system.box.periodic = {false, false, false};
  Simulation physics(std::move(system), options);
  physics.set_integrator(Nve{0.001});
  physics.add_interaction("all", "all", "gravity", {},
                          {{"g", 1 / static_cast<double>(count)}, {"softening", 0.02}});
  return physics;
}

/// Rigid SPC/E, from a cubic lattice of molecules at random angles. A tight thermostat takes the heat of that
/// start away.
inline Simulation water(std::uint64_t count, const Options& options) {
  constexpr double density = 0.997 * 0.602214076 / 18.0154, half_angle = 0.955306;
  const std::uint64_t side = cells_for(count, 3);
  const System sites = make_lattice({"sc", {side, side, side}, density});
  System system{.box = sites.box, .type_names = {"O", "H"}, .units = Units::real};
  std::mt19937_64 bits;
  std::normal_distribution<double> normal;
  for (const Vector& site : sites.positions) {
    const auto oxygen = static_cast<std::uint32_t>(system.positions.size());
    Vector axis{normal(bits), normal(bits), normal(bits)}, across{normal(bits), normal(bits), normal(bits)};
    const auto dot = [](const Vector& a, const Vector& b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; };
    const double overlap = dot(axis, across) / dot(axis, axis);
    for (std::size_t k = 0; k < 3; ++k) across[k] -= overlap * axis[k];
    system.positions.push_back(site);
    for (const double side_of_axis : {-1, 1}) {
      Vector& hydrogen = system.positions.emplace_back(site);
      for (std::size_t k = 0; k < 3; ++k)
        hydrogen[k] += std::cos(half_angle) * axis[k] / std::sqrt(dot(axis, axis)) +
                       side_of_axis * std::sin(half_angle) * across[k] / std::sqrt(dot(across, across));
    }
    system.types.insert(system.types.end(), {0, 1, 1});
    system.masses.insert(system.masses.end(), {15.9994, 1.008, 1.008});
    system.charges.insert(system.charges.end(), {-0.8476, 0.4238, 0.4238});
    system.bonds.members.insert(system.bonds.members.end(), {{oxygen, oxygen + 1}, {oxygen, oxygen + 2}});
    system.angles.members.push_back({oxygen + 1, oxygen, oxygen + 2});
  }
  draw_velocities(system, 300, 1);

  Simulation physics(std::move(system), options);
  physics.set_constraints({{Bonded::bonds, "all", 1}, {Bonded::angles, "all", 2 * half_angle}});
  physics.set_exclusions({.one_two = true, .one_three = true});
  physics.set_integrator(Nvt{2, 300, 100});
  // In the liquid, this leaves an error of under 4.9e-4 of the RMS force.
  physics.add_interaction("all", "all", "coulomb", 9, {}, LongRange{1.2e-3});
  physics.add_interaction("O", "O", "lj", 9, {{"epsilon", 0.650194 / 4.184}, {"sigma", 3.16557}});
  physics.simulate(2000);
  physics.set_integrator(Nvt{2, 300, 1000});
  return physics;
}

inline bool conserves_energy(const Observables& start, const Observables& end) {
  return std::abs(end.total_energy() - start.total_energy()) < 1e-3 * start.kinetic_energy &&
         end.kinetic_energy != start.kinetic_energy;
}

/// The temperature of a large crystal that starts from its lattice goes on ringing for picoseconds.
inline bool rings_about_149_kelvin(const Observables& start, const Observables& end) {
  return conserves_energy(start, end) && std::abs(end.temperature - 149) < 10 &&
         std::abs(end.potential_energy / start.potential_energy - 4.610 / 4.6296) < 5e-4;
}

inline bool collapses(const Observables& start, const Observables& end) {
  return std::abs(end.total_energy() - start.total_energy()) < 1e-4 * start.kinetic_energy &&
         end.kinetic_energy > start.kinetic_energy;
}

/// Lennard-Jones as a function of this program.
Function own_function();

inline const std::map<std::string, Workload> workloads = {
    {"lj", {{4000, 32000, 256000, 2048000}, -5.667, 0.698, 1, "lj", unit_lj}},
    {"lj_nvt",
     {.sizes = {2048000}, .potential_energy = -5.667, .temperature = 0.698, .make = in_bath<false>}},
    {"lj_npt", {.sizes = {2048000}, .potential_energy = -5.667, .temperature = 0.698, .make = in_bath<true>}},
    {"droplet", {.sizes = {256000}, .make = droplet, .judge = conserves_energy}},
    // BAOAB's velocities at whole steps read 2% cold for these stiff bonds.
    {"polymer",
     {.sizes = {262144, 1000000},
      .potential_energy = 21,
      .temperature = 0.98,
      .make = polymer,
      .energy_spread = 0.05}},
    {"dpd", {.sizes = {256000, 2048000}, .potential_energy = 4.55, .temperature = 1, .make = dpd}},
    {"eam", {.sizes = {1048576}, .potential_energy = -3.3635, .temperature = 802, .make = copper}},
    {"silicon", {.sizes = {32768, 512000}, .make = silicon, .judge = rings_about_149_kelvin}},
    // No other engine has run this: the figures are those of the CPU in double.
    {"granular",
     {.sizes = {1048576},
      .potential_energy = 1.4,
      .temperature = 0.073,
      .make = granular,
      .energy_spread = 0.4}},
    {"grains_planes",
     {.sizes = {1048576},
      .potential_energy = 1.4,
      .temperature = 0.073,
      .make = walled_grains<false>,
      .energy_spread = 0.4}},
    {"grains_mesh",
     {.sizes = {1048576},
      .potential_energy = 1.4,
      .temperature = 0.073,
      .make = walled_grains<true>,
      .energy_spread = 0.4}},
    {"lj_shear", {.sizes = {2048000}, .potential_energy = -5.667, .temperature = 0.698, .make = sheared}},
    {"droplet_source", {.sizes = {256000}, .make = droplet_with_source, .judge = conserves_energy}},
    {"polymer_tested",
     {.sizes = {1000000},
      .potential_energy = 21,
      .temperature = 0.98,
      .make = tested_polymer,
      .energy_spread = 0.05}},
    {"gravity", {.sizes = {262144}, .make = stars, .judge = collapses, .most_warm_up = 3}},
    {"water",
     {.sizes = {24000, 192000, 1029000}, .potential_energy = -3.703, .temperature = 300, .make = water}},
    {"user_lj", {{256000, 2048000}, -5.667, 0.698, 1, "user_lj", {}}},
    {"lj_27_types", {{256000}, -5.667, 0.698, 27, "lj", unit_lj}},
    {"custom", {{32000, 256000, 2048000}, -8.162, 0.784, 1, "custom", {}}},
    {"custom_formula",
     {{2048000}, -8.162, 0.784, 1, Formula{"4*(r^-12 - r^-6) - 0.3*exp(-(r - 1.8)^2/0.08)"}, {}}},
    {"custom_source", {{2048000}, -8.162, 0.784, 1, Source{FORCELINK_BENCHMARK_SOURCE, "custom"}, {}}},
    {"lj_family", {{2048000}, -5.667, 0.698, 1, Member{"lj_family", "twelve_six"}, {{"p", {48, 24}}}}},
    {"lj_class", {{2048000}, -5.667, 0.698, 1, "lj_class", {}}},
    {"lj_table", {{2048000}, -5.667, 0.698, 1, "table", {{"file", FORCELINK_BENCHMARK_PLUGINS "/lj.csv"}}}},
    {"lj_function", {{2048000}, -5.667, 0.698, 1, own_function(), {}}},
};

inline void write_lj_table() {
  auto file = fmt::output_file(FORCELINK_BENCHMARK_PLUGINS "/lj.csv");
  for (int k = 0; k <= 2000; ++k) {
    const double r = 0.5 + k / 1000.0;
    file.print("{},{},{}\n", r, 4 * (std::pow(r, -12) - std::pow(r, -6)),
               48 * std::pow(r, -13) - 24 * std::pow(r, -7));
  }
}

inline Simulation set_up(const Workload& workload, std::uint64_t count, const Options& options, Shift shift) {
  if (workload.make != nullptr) return workload.make(count, options);
  System system = make_lattice(hot_crystal(count));
  std::vector<std::string> names(workload.type_count);
  for (std::size_t type = 0; type < names.size(); ++type) names[type] = std::to_string(type + 1);
  system.type_names = names;
  system.types.resize(count);
  for (std::uint64_t i = 0; i < count; ++i) system.types[i] = static_cast<std::uint32_t>(i % names.size());

  Simulation physics(std::move(system), options);
  physics.set_integrator(Nve{0.005});
  for (std::size_t a = 0; a < names.size(); ++a) {
    for (std::size_t b = a; b < names.size(); ++b)
      physics.add_interaction(names[a], names[b], workload.force, 2.5, workload.params, shift);
  }
  return physics;
}

}  // namespace forcelink::benchmark
