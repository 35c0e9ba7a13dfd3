// Forces that the caller computes inside the step.

#include <cmath>

#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

using ::testing::HasSubstr;

FORCELINK_SUITE_ON_EVERY_TARGET(ExternalForces);

/// k |x|^2 / 2
ExternalResult pull_to_origin(const ExternalFrame& frame, double k = 1) {
  std::vector<Vector> forces = frame.to_host().positions;
  double energy = 0;
  for (Vector& force : forces) {
    for (double& x : force) {
      energy += k * x * x / 2;
      x *= -k;
    }
  }
  return {energy, std::move(forces)};
}

/// What the shipped gaussian gives for epsilon = 3 and sigma = 0.5, up to 2.2, in a rectangular box.
ExternalResult soft_pairs(const ExternalFrame& frame) {
  const std::vector<Vector> positions = frame.to_host().positions;
  std::vector<Vector> forces(positions.size());
  std::array<double, 6> virial{};
  double total = 0;
  for (std::size_t i = 0; i < positions.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      Vector d{};
      for (std::size_t k = 0; k < 3; ++k)
        d[k] = std::remainder(positions[i][k] - positions[j][k], frame.box.edges[k][k]);
      const double r_squared = d[0] * d[0] + d[1] * d[1] + d[2] * d[2];
      const double energy = r_squared < 2.2 * 2.2 ? 3 * std::exp(-2 * r_squared) : 0;
      total += energy;
      for (std::size_t k = 0; k < 3; ++k) {
        forces[i][k] += 4 * energy * d[k];
        forces[j][k] -= 4 * energy * d[k];
        virial[k] += 4 * energy * d[k] * d[k];
        virial[3 + k] += 4 * energy * d[k / 2] * d[k == 0 ? 1 : 2];
      }
    }
  }
  return {total, std::move(forces), virial};
}

TEST_P(ExternalForces, AnOscillatorFollowsItsClosedForm) {
  Simulation physics = simulation(in_cube(10, {{1, 0, 0}}));
  std::uint64_t calls = 0;
  physics.add_external_force([&](const ExternalFrame& frame) {
    EXPECT_EQ(frame.step, calls++);
    EXPECT_EQ(frame.gpu.has_value(), on_gpu());
    return pull_to_origin(frame);
  });
  constexpr double dt = 0.05;
  physics.set_integrator(Nve{dt});
  physics.simulate(1000);
  EXPECT_EQ(calls, 1000);
  // Verlet's own frequency.
  EXPECT_NEAR(physics.state().positions[0][0], std::cos(1000 * 2 * std::asin(dt / 2)), 100 * rounding());
  calls = 1000;
  EXPECT_NEAR(physics.observe().total_energy(), 0.5, dt * dt / 8);
}

TEST_P(ExternalForces, EveryIntegratorTreatsItAsAForceOfItsOwn) {
  System gas = make_lattice({"fcc", {3, 3, 3}, 0.7, 1});
  gas.positions[0][0] += 0.3;
  const std::vector<Integrator> integrators = {
      Nve{0.01},         Langevin{0.01, 1, 1},          Brownian{0.001, 1, 1},
      Nvt{0.01, 1, 0.2}, Npt{0.01, 1, 0.2, Ramp(2), 1}, Fire{.dt = 0.01, .force_tolerance = 1e-9}};
  for (const Integrator& integrator : integrators) {
    SCOPED_TRACE(integrator.index());
    Simulation built_in = simulation(gas);
    built_in.add_interaction("all", "all", "gaussian", 2.2, {{"epsilon", 3}, {"sigma", 0.5}});
    Simulation external = simulation(gas);
    external.add_interaction("all", "all", "gaussian", 2.2, {{"epsilon", 0}, {"sigma", 0.5}});
    external.add_external_force(soft_pairs, Momentum::conserved);
    for (Simulation* physics : {&built_in, &external}) {
      physics->set_integrator(integrator);
      physics->simulate(30);
    }
    const Observables expected = built_in.observe();
    const Observables found = external.observe();
    const double tolerance = 100 * rounding();
    EXPECT_NEAR(found.temperature, expected.temperature, tolerance);
    EXPECT_NEAR(found.volume / expected.volume, 1, tolerance);
    EXPECT_NEAR(found.potential_energy / expected.potential_energy, 1, tolerance);
    for (std::size_t k = 0; k < 6; ++k)
      EXPECT_NEAR(found.pressure_tensor[k], expected.pressure_tensor[k], tolerance);
    EXPECT_THAT(external.energies(), ::testing::ElementsAre(0, found.potential_energy));
  }
}

TEST_P(ExternalForces, AFailureStopsAtItsStepAndTheRunGoesOn) {
  enum class Fault { none, throws, short_array, not_finite, uses_simulation } fault = Fault::none;
  const auto oscillators = [] {
    Simulation physics = simulation(in_cube(10, {{1, 0, 0}, {0, 2, 0}}));
    physics.set_integrator(Langevin{0.01, 1, 1});
    return physics;
  };
  Simulation physics = oscillators();
  physics.add_external_force([&](const ExternalFrame& frame) -> ExternalResult {
    if (frame.step % 10 != 7 || fault == Fault::none) return pull_to_origin(frame);
    if (fault == Fault::throws) throw std::domain_error("out of my range");
    if (fault == Fault::uses_simulation) physics.simulate(1);
    return {0, fault == Fault::short_array ? std::vector<Vector>(1) : std::vector<Vector>{{}, {0, NAN, 0}}};
  });
  const auto fail_with = [&](Fault next) {
    fault = next;
    std::string message = message_of<std::exception>([&] { physics.simulate(10); });
    EXPECT_EQ(physics.step() % 10, 7);
    EXPECT_EQ(physics.state().ids.size(), 2);
    fault = Fault::none;
    physics.simulate(3);
    return message;
  };
  EXPECT_EQ(fail_with(Fault::throws), "out of my range");
  EXPECT_EQ(fail_with(Fault::short_array),
            "step 17: external force 0 gives forces for 1 particles, and there are 2");
  EXPECT_EQ(fail_with(Fault::not_finite),
            "step 27: external force 0 gives particle 2 a force that is not finite");
  EXPECT_THAT(fail_with(Fault::uses_simulation), HasSubstr("cannot use the simulation"));

  Simulation untroubled = oscillators();
  untroubled.add_external_force([](const ExternalFrame& frame) { return pull_to_origin(frame); });
  untroubled.simulate(40);
  EXPECT_EQ(physics.state().positions, untroubled.state().positions);
}

TEST_P(ExternalForces, SeveralAddUpAndFollowEdits) {
  Simulation physics = simulation(in_cube(10, {{1, 0, 0}, {0, 2, 0}}));
  physics.add_external_force([](const ExternalFrame& frame) { return pull_to_origin(frame, 1); });
  EXPECT_EQ(physics.add_external_force([](const ExternalFrame& frame) { return pull_to_origin(frame, 2); }),
            1);
  physics.remove_particles({1});
  EXPECT_THAT(physics.energies(), ::testing::Pointwise(::testing::DoubleNear(1e-12), {2.0, 4.0}));
  physics.add_particles({.positions = {{0, 0, 3}, {0, 0, -1}}});
  EXPECT_NEAR(physics.forces()[1][2], -9, 1e-12);

  physics.set_integrator(Nve{0.01});
  physics.simulate(10);
  const System before = physics.state();
  physics.remove_external_force(0);
  EXPECT_NEAR(physics.state().velocities[1][2], before.velocities[1][2], rounding());
  EXPECT_NEAR(physics.forces()[1][2], -2 * before.positions[1][2], 10 * rounding());
}

}  // namespace
}  // namespace forcelink::testing
