// The systems that are timed. docs/performance.md describes them.
#pragma once

#include <cmath>
#include <map>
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
};

/// Lennard-Jones as a function of this program.
Function own_function();

inline const Parameters unit_lj = {{"epsilon", 1}, {"sigma", 1}};

inline const std::map<std::string, Workload> workloads = {
    {"lj", {{4000, 32000, 256000, 2048000}, -5.667, 0.698, 1, "lj", unit_lj}},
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
  const auto cells = static_cast<std::uint64_t>(std::llround(std::cbrt(static_cast<double>(count) / 4)));
  if (4 * cells * cells * cells != count) throw InputError(std::to_string(count) + " is not 4 times a cube");
  System system = make_lattice({"fcc", {cells, cells, cells}, 0.8442, 1.44});
  std::vector<std::string> names;
  for (std::uint32_t type = 0; type < workload.type_count; ++type) names.push_back(std::to_string(type + 1));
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
