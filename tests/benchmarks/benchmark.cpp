// Times workloads, checks the physics of each, and prints one line of JSON for each.

#include <chrono>
#include <cstdio>
#include <optional>

#include <fmt/format.h>
#include <CLI/CLI.hpp>

#include "workloads.hpp"

namespace forcelink::benchmark {
namespace {

struct Settings {
  Options options{.plugin_folders = {FORCELINK_BENCHMARK_PLUGINS}};
  std::string precision = "mixed", dispatch = "fused";
  std::vector<std::string> runs;
  bool drift = false, edits = false, checks = false;
  double seconds = 2;
  std::uint64_t warm_up = 1000;
  std::optional<double> skin;
};

double time_steps(Simulation& physics, std::uint64_t steps) {
  const auto start = std::chrono::steady_clock::now();
  physics.simulate(steps);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// `custom` is a liquid under tension, which cavitates in a long run. So the timed steps are made in
/// stretches that each start from the warmed-up state.
std::string measure_speed(Simulation& physics, double count, double seconds) {
  constexpr std::uint64_t longest_stretch = 3000;
  const std::uint64_t trial = time_steps(physics, 1) > seconds / 100 ? 2 : 100;
  const std::uint64_t wanted = std::max<std::uint64_t>(
      trial * 5 / 2, std::llround(static_cast<double>(trial) * seconds / time_steps(physics, trial)));
  const Snapshot start = wanted > longest_stretch ? physics.snapshot() : Snapshot();
  std::uint64_t steps = 0;
  double elapsed = 0;
  for (const std::uint64_t stretch = std::min(wanted, longest_stretch); steps < wanted; steps += stretch) {
    if (steps > 0) physics.restore(start);
    elapsed += time_steps(physics, stretch);
  }
  const double speed = static_cast<double>(steps) / elapsed;
  return fmt::format(R"("steps": {}, "steps_per_s": {:.1f}, "mparticle_steps_per_s": {:.2f})", steps, speed,
                     speed * count / 1e6);
}

/// The mean milliseconds of one step, alone and after each kind of edit.
std::string measure_edits(Simulation& physics) {
  const auto time_of = [&](const auto& edit) {
    constexpr int rounds = 100;
    const auto start = std::chrono::steady_clock::now();
    for (int round = 0; round < rounds; ++round) {
      edit(round);
      physics.simulate(1);
    }
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count() /
           rounds;
  };
  const double step = time_of([](int) {});
  const double parameter = time_of([&](int round) {
    physics.set_params(0, {{"epsilon", round % 2 == 0 ? 1.0001 : 1}});
  });
  const double box = time_of([&](int) { physics.set_box(physics.box()); });

  // A liquid has no room for more of its own kind, so the new particles are of one that feels no force.
  physics.remove_interaction(0);
  const std::string liquid = physics.type_names()[0];
  physics.add_interaction(liquid, liquid, "lj", 2.5, unit_lj);
  const System ghost{.positions = {{}}, .velocities = {{1, 1, 0}}, .type_names = {"ghost"}};
  std::vector<std::int64_t> ids = physics.add_particles(ghost);
  physics.simulate(1);  // which links the kernels for two kinds
  const double step_of_two = time_of([](int) {});
  const double addition = time_of([&](int round) {
    System one = ghost;
    one.positions[0] = {0.37 * round, 0.61 * round, 0.83 * round};
    ids.push_back(physics.add_particles(one)[0]);
  });
  const double removal = time_of([&](int round) { physics.remove_particles({ids[round]}); });
  return fmt::format(
      R"("step_ms": {:.3f}, "set_params_ms": {:.3f}, "set_box_ms": {:.3f}, "two_types_step_ms": {:.3f}, "add_particle_ms": {:.3f}, "remove_particle_ms": {:.3f})",
      step, parameter, box, step_of_two, addition, removal);
}

/// The change of total energy per particle over 10,000 steps, from end to end and by a straight-line fit.
std::string measure_drift(Simulation& physics, double count) {
  constexpr int intervals = 50;
  std::vector<double> energies = {physics.observe().total_energy() / count};
  for (int k = 0; k < intervals; ++k) {
    physics.simulate(10000 / intervals);
    energies.push_back(physics.observe().total_energy() / count);
  }
  double covariance = 0;
  double variance = 0;
  for (int k = 0; k <= intervals; ++k) {
    const double x = static_cast<double>(k) / intervals - 0.5;
    covariance += x * (energies[k] - energies[0]);
    variance += x * x;
  }
  return fmt::format(R"("drift_ends": {:.2e}, "drift_fit": {:.2e})", energies.back() - energies.front(),
                     covariance / variance);
}

/// Returns whether the end state is the known one.
bool run(const std::string& name, std::uint64_t size, const Settings& settings) {
  if (!workloads.contains(name)) throw InputError("there is no workload " + name);
  const Workload& workload = workloads.at(name);
  const auto count = static_cast<double>(size);
  std::string device;
  Options options = settings.options;
  options.on_message = [&](const std::string& text) {
    device = device.empty() ? text.substr(text.find(' ') + 1) : device;
  };
  Simulation physics = set_up(workload, size, options, Shift{settings.drift});
  if (settings.skin) physics.set_skin(*settings.skin);
  const Observables start = physics.observe();
  physics.simulate(std::min(settings.warm_up, workload.most_warm_up));
  const std::string result = settings.drift   ? measure_drift(physics, count)
                             : settings.edits ? measure_edits(physics)
                                              : measure_speed(physics, count, settings.seconds);

  // A function or a family gives a force alone, so its end state is judged by the shipped energy.
  if (physics.observe().potential_energy == 0) physics.set_force(0, "lj", unit_lj);
  const Observables end = physics.observe();
  std::string force_error;  // as `forcelink check` measures it
  if (settings.checks)
    force_error = fmt::format(R"(, "check": {:?})", physics.check()[0].findings.back().detail);
  const double allowed = 0.01 + 3 / std::sqrt(count);  // slow relaxation, and about four standard deviations
  const bool right =
      workload.judge != nullptr
          ? workload.judge(start, end)
          : std::abs(end.temperature - workload.temperature) <
                    allowed * std::max(1.0, workload.temperature) &&
                (settings.drift || std::abs(end.potential_energy / count - workload.potential_energy) <
                                       1.5 * allowed + workload.energy_spread);
  fmt::print(
      R"({{"workload": "{}", "n": {}, {}{}, "pe": {:.4f}, "temperature": {:.4f}, "physics_ok": {}, "device": "{}"}})"
      "\n",
      name, size, result, force_error, end.potential_energy / count, end.temperature, right, device);
  std::fflush(stdout);
  return right;
}

bool run_all(Settings settings) {
  settings.options.precision = settings.precision == "mixed" ? Precision::mixed : Precision::full;
  settings.options.dispatch = settings.dispatch == "fused" ? Dispatch::fused : Dispatch::table;
  if (settings.runs.empty() && (settings.drift || settings.edits)) settings.runs = {"lj:32000"};
  if (settings.runs.empty()) {
    for (const auto& [name, workload] : workloads) {
      for (const std::uint64_t size : workload.sizes)
        settings.runs.push_back(fmt::format("{}:{}", name, size));
    }
  }
  write_lj_table();
  bool right = true;
  for (const std::string& text : settings.runs) {
    const std::size_t colon = text.find(':');
    if (colon == std::string::npos) throw InputError(text + " is not WORKLOAD:N");
    right &= run(text.substr(0, colon), std::stoull(text.substr(colon + 1)), settings);
  }
  return right;
}

}  // namespace
}  // namespace forcelink::benchmark

int main(int argc, char** argv) try {
  forcelink::benchmark::Settings settings;
  CLI::App app("Times forcelink. The exit status is 1 if a run ends in the wrong state.");
  app.add_option("runs", settings.runs,
                 "WORKLOAD:N, such as lj:32000; by default, every workload at each of its sizes");
  app.add_option("--device", settings.options.device);
  app.add_option("--precision", settings.precision)->check(CLI::IsMember({"mixed", "double"}));
  app.add_option("--dispatch", settings.dispatch)->check(CLI::IsMember({"fused", "table"}));
  app.add_option("--threads", settings.options.threads);
  app.add_option("--seconds", settings.seconds, "Length of the timed run");
  app.add_option("--warm-up", settings.warm_up, "Steps before it");
  app.add_option("--skin", settings.skin);
  app.add_flag("--drift", settings.drift,
               "Measure the drift of energy, with shifted forces, instead of speed");
  app.add_flag("--check", settings.checks, "Also measure the error of water's long-range forces");
  app.add_flag("--edits", settings.edits, "Time a step after each kind of edit, for lj, instead");
  CLI11_PARSE(app, argc, argv);
  return forcelink::benchmark::run_all(settings) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
