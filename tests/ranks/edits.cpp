// Makes a random series of edits and steps on all the ranks that it is started on, and prints what follows.

#include <cstdio>

#include "support/random_edits.hpp"

namespace {

using namespace forcelink;

void report(Simulation& physics) {
  const Observables now = physics.observe();
  std::printf("%zu %.17g %.17g %.17g\n", physics.particle_count(), now.potential_energy, now.temperature,
              now.pressure);
}

void expect_refusal(const auto& edit) try { edit(); } catch (const InputError& error) {
  std::fprintf(stderr, "refused: %s\n", error.what());
}

void edit_mixture(const Options& options) {
  testing::SoftMixture settings;
  Simulation physics(testing::SoftMixture::first_state(7), options);
  settings.give_to(physics);
  testing::RandomEdits edits(physics, settings, 5);
  for (int round = 0; round < 3 * testing::RandomEdits::kinds; ++round) {
    edits.make_some_steps();
    edits.make(round % testing::RandomEdits::kinds);
    report(physics);
  }
  expect_refusal([&] { physics.remove_particles({-4}); });
  expect_refusal([&] { physics.set_box(Box::rectangular({0.02, 0.02, 0.02})); });
  if (options.ranks->count() > 1)
    expect_refusal(
        [&] { physics.add_external_force([](const ExternalFrame&) { return ExternalResult(); }); });
  physics.simulate(10);
  report(physics);
}

/// Contacts have to follow their particles from one slice to another.
void edit_grains(const Options& options) {
  System system = make_lattice({"fcc", {6, 6, 6}, 1.5, 0.05});
  system.attributes["diameter"].assign(system.positions.size(), 1);
  Simulation physics(system, options);
  physics.add_interaction("all", "all", "hertz_mindlin", {},
                          {{"young", 1e3}, {"poisson", 0.3}, {"restitution", 0.9}, {"friction", 1}});
  physics.set_integrator(Nve{0.002});
  for (std::int64_t first = 1; first < 40; first += 10) {
    physics.simulate(15);
    physics.remove_particles({first, first + 2, first + 4, first + 6});
    report(physics);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  Ranks ranks;
  const Options options{
      .device = argc > 1 ? argv[1] : "cpu", .precision = Precision::full, .threads = 1, .ranks = &ranks};
  if (!ranks.is_first()) {
    ranks.serve(options);
    return 0;
  }
  edit_mixture(options);
  edit_grains(options);
  ranks.end(0);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
