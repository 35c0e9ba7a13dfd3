// Thermostats, the piston and the minimiser, against closed forms. A statistical tolerance is about four
// standard errors.

#include "support/all_pairs.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

using ::testing::HasSubstr;

FORCELINK_SUITE_ON_EVERY_TARGET(Ensembles);

struct Moments {
  void add(double x) {
    ++count;
    sum += x;
    squares += x * x;
  }
  [[nodiscard]] double mean() const { return sum / count; }
  [[nodiscard]] double variance() const { return squares / count - mean() * mean(); }

  double count = 0, sum = 0, squares = 0;
};

System at_origin(std::size_t count, double mass) {
  System system = in_cube(40, std::vector<Vector>(count));
  system.masses.assign(count, mass);
  return system;
}

Moments of_components(const std::vector<Vector>& vectors) {
  Moments moments;
  for (const Vector& v : vectors) {
    for (const double component : v) moments.add(component);
  }
  return moments;
}

double largest_force(Simulation& physics) {
  double largest = 0;
  for (const Vector& f : physics.forces()) largest = std::max(largest, std::hypot(f[0], f[1], f[2]));
  return largest;
}

TEST_P(Ensembles, LangevinSamplesATrapExactlyEvenWithAHugeStep) {
  Simulation physics = simulation(at_origin(6000, 4));
  physics.add_field("all", "harmonic_trap", {{"k", 9}, {"x0", 0}, {"y0", 0}, {"z0", 0}});
  physics.set_integrator(Langevin{.dt = 0.8, .temperature = 2, .damping = 1});  // omega dt = 1.2
  physics.simulate(40);
  const System end = physics.state();
  EXPECT_NEAR(of_components(end.positions).variance(), 2.0 / 9, 0.045 * 2 / 9);
  // BAOAB's velocities at whole steps are known to fall short by (omega dt / 2)^2.
  EXPECT_NEAR(physics.observe().temperature, 2 * (1 - 0.36), 0.06);
}

TEST_P(Ensembles, LangevinForgetsAVelocityInTheDampingTime) {
  System system = at_origin(1, 3);
  system.velocities = {{2, 0, 0}};
  Simulation physics = simulation(system);
  physics.set_integrator(Langevin{.dt = 0.01, .temperature = 0, .damping = 0.5});
  physics.simulate(100);
  EXPECT_NEAR(physics.state().velocities[0][0], 2 * std::exp(-2), rounding());
}

TEST_P(Ensembles, BrownianParticlesDiffuseAndDriftThroughManyImages) {
  System system = at_origin(6000, 2);
  system.box = Box::rectangular({9, 9, 9}, {-4.5, -4.5, -4.5});
  Simulation physics = simulation(system);
  physics.add_field("all", "constant_force", {{"fx", 4}, {"fy", 4}, {"fz", 4}});
  physics.set_integrator(Brownian{.dt = 0.05, .temperature = 3, .damping = 0.5});  // the mobility is 1/4
  physics.simulate(400);
  const Moments moved = of_components(unwrapped_positions(physics.state()));
  EXPECT_NEAR(moved.mean(), 20, 0.17);
  EXPECT_NEAR(moved.variance(), 2 * 0.75 * 20, 1.3);
  EXPECT_NEAR(physics.observe().temperature, 3, 0.13);
}

TEST_P(Ensembles, NvtGivesTheCanonicalKineticEnergyForAFewParticles) {
  System system = at_origin(3, 2);
  system.velocities = {{1, 0, 2}, {-1, 1, 0}, {0, -1, -2}};
  Simulation physics = simulation(system);
  physics.set_integrator(Nvt{.dt = 0.01, .temperature = 1.5, .tau = 0.01});
  Moments kinetic;
  for (int sample = 0; sample < 4000; ++sample) {
    physics.simulate(4);
    kinetic.add(physics.observe().kinetic_energy);
  }
  // A gamma distribution, with half of the six degrees of freedom as its shape.
  EXPECT_NEAR(kinetic.mean(), 3 * 1.5, 0.17);
  EXPECT_NEAR(kinetic.variance(), 3 * 1.5 * 1.5, 0.9);
}

TEST_P(Ensembles, NptGivesTheVolumeOfAnIdealGas) {
  // Its distribution is V^(N - 1) exp(-P V / kT), as the centre of mass stands still.
  System system = make_lattice({"fcc", {4, 4, 4}, 0.5, 2});
  Simulation physics = simulation(system);
  physics.set_integrator(Npt{.dt = 0.05, .temperature = 2, .tau = 0.2, .pressure = 1.0, .tau_p = 0.5});
  Moments volume;
  for (int sample = 0; sample < 300; ++sample) {
    physics.simulate(20);
    volume.add(physics.box().volume());
  }
  EXPECT_NEAR(volume.mean(), 256 * 2, 11);
  EXPECT_NEAR(std::sqrt(volume.variance()), 16 * 2, 7);
}

TEST_P(Ensembles, NptHoldsEachGroupOfAxesAtItsOwnPressure) {
  Simulation physics = simulation(make_lattice({"fcc", {4, 4, 4}, 1.05, 0.2}));
  physics.add_interaction("all", "all", "lj", 2, unit_lj, Switch{1.7});
  const Box start = physics.box();
  physics.set_integrator(Npt{.dt = 0.005,
                             .temperature = 0.1,
                             .tau = 0.2,
                             .pressure = PressureByAxes{{"xy", 3}, {"z", 4}},
                             .tau_p = 2});
  physics.simulate(1000);
  std::array<Moments, 3> pressure;
  for (int sample = 0; sample < 200; ++sample) {
    physics.simulate(7);
    for (std::size_t k = 0; k < 3; ++k) pressure[k].add(physics.observe().pressure_tensor[k]);
  }
  EXPECT_NEAR(pressure[0].mean() + pressure[1].mean(), 6, 0.06);
  EXPECT_NEAR(pressure[2].mean(), 4, 0.04);
  const Box end = physics.box();
  EXPECT_EQ(end.edges[0][0], end.edges[1][1]);
  EXPECT_LT(end.edges[2][2], end.edges[0][0]);
  EXPECT_NEAR(end.origin[2] + end.edges[2][2] / 2, start.edges[2][2] / 2, 1e-12);
}

TEST_P(Ensembles, FrozenParticlesStayAndUnthermostattedOnesCoast) {
  System system = at_origin(3, 1);
  system.velocities.assign(3, {1, 0, 0});
  for (const Integrator& integrator :
       {Integrator(Langevin{0.01, 0.0, 0.01}), Integrator(Nvt{0.01, 0.0, 0.01})}) {
    Simulation physics = simulation(system);
    physics.add_set("still", WithIds{{1}});
    physics.add_set("free", WithIds{{2}});
    physics.add_field("still", "constant_force", {{"fx", 5}, {"fy", 0}, {"fz", 0}});
    physics.set_frozen({"still"});
    physics.set_unthermostatted({"free"});
    physics.set_integrator(integrator);
    physics.simulate(100);
    const System end = physics.state();
    EXPECT_EQ(end.positions[0], Vector{});
    EXPECT_EQ(end.velocities[0], Vector{});
    EXPECT_NEAR(end.positions[1][0], 1, rounding());
    EXPECT_NEAR(end.velocities[2][0], 0, 1e-9);
    EXPECT_EQ(physics.forces()[0][0], 5);
    EXPECT_NEAR(physics.observe().temperature, 1.0 / 6, rounding());  // two particles can move
  }
}

TEST_P(Ensembles, FirePartsLennardJonesPairsFromDeepOverlap) {
  System system = in_cube(40, {});
  for (int k = 0; k < 4; ++k)
    system.positions.insert(system.positions.end(), {{0, 9.0 * k, 0}, {0.2 / (1 + k), 9.0 * k, 0}});
  Simulation physics = simulation(system);
  physics.add_interaction("all", "all", "lj", 2.5, unit_lj);
  physics.set_integrator(Fire{.dt = 0.005, .force_tolerance = 1e-4});
  physics.simulate(5000);
  ASSERT_TRUE(physics.converged());
  EXPECT_LT(physics.step(), 2000);
  EXPECT_NEAR(physics.observe().potential_energy, -4, 1e-5);
  EXPECT_EQ(physics.observe().time, 0);
  EXPECT_EQ(physics.observe().kinetic_energy, 0);
}

TEST_P(Ensembles, FireStopsExactlyWhenEveryForceIsWithinTheTolerance) {
  Simulation physics = simulation(random_gas(box_of({}, {6, 6, 6}), 200));
  physics.add_interaction("all", "all", "lj", 2.5, unit_lj, Switch{2});
  physics.set_integrator(Fire{.dt = 0.005, .force_tolerance = 1e-3});
  physics.simulate(20);
  EXPECT_FALSE(physics.converged());
  physics.simulate(20000);
  ASSERT_TRUE(physics.converged());
  EXPECT_LT(largest_force(physics), 1.1e-3);  // another kernel rounds forces of about 10 differently
  const std::uint64_t steps = physics.step();
  physics.simulate(10);
  EXPECT_EQ(physics.step(), steps);
}

TEST_P(Ensembles, FireSeesNoNoiseOrDrag) {
  Simulation physics = simulation(random_gas(box_of({}, {6, 6, 6}), 100));
  physics.add_interaction("all", "all", "dpd", 1, {{"a", 25}, {"gamma", 4.5}, {"temperature", 1}});
  physics.set_integrator(Fire{.dt = 0.02, .force_tolerance = 1e-4});
  physics.simulate(5000);
  EXPECT_TRUE(physics.converged());
  EXPECT_LT(physics.observe().potential_energy, 1e-6);
}

TEST_P(Ensembles, ArgonIsTheSameInEverySystemOfUnits) {
  struct Scales {
    Units units;
    double length, energy, mass, time, pressure;  // sigma, epsilon, m, a picosecond and a pascal
  };
  const double joules = 119.8 * 1.380649e-23;
  const double kilograms = 39.948 * 1.66053906660e-27;
  const double tau = 3.405e-10 * std::sqrt(kilograms / joules) / 1e-12;
  const auto run = [&](const Scales& in, double kelvin) {
    System system = make_lattice({"fcc", {4, 4, 4}, 0.9 / std::pow(in.length, 3)});
    system.units = in.units;
    system.masses.assign(256, in.mass);
    draw_velocities(system, 100 * kelvin, 1);
    Simulation physics = simulation(system);
    physics.add_interaction("all", "all", "lj", 2.5 * in.length,
                            {{"epsilon", in.energy}, {"sigma", in.length}}, Switch{2 * in.length});
    physics.set_integrator(Langevin{0.01 * in.time, 90 * kelvin, in.time});
    physics.simulate(20);
    physics.set_integrator(Npt{0.01 * in.time, 80 * kelvin, in.time, 2e7 * in.pressure, 2 * in.time});
    physics.simulate(20);
    const Observables end = physics.observe();
    return std::array{end.temperature / kelvin, end.pressure / in.pressure, end.total_energy() / in.energy,
                      end.volume / std::pow(in.length, 3)};
  };
  const auto reduced = run({Units::lj, 1, 1, 1, 1 / tau, std::pow(3.405e-10, 3) / joules}, 1 / 119.8);
  for (const Scales& scales :
       {Scales{Units::real, 3.405, joules / 6.947695457e-21, 39.948, 1000, 1 / 101325.0},
        Scales{Units::metal, 3.405, joules / 1.602176634e-19, 39.948, 1, 1e-5},
        Scales{Units::si, 3.405e-10, joules, kilograms, 1e-12, 1}}) {
    const auto found = run(scales, 1);
    for (std::size_t k = 0; k < 4; ++k)
      EXPECT_NEAR(found[k] / reduced[k], 1, mixed() ? 1e-3 : 1e-6) << int(scales.units) << k;
  }
}

TEST_P(Ensembles, ASnapshotGoesOnWithTheSameBits) {
  const Ramp cooling(1.5, 0.5, 0, 200);
  for (const Integrator& integrator :
       {Integrator(Langevin{0.005, cooling, 1}), Integrator(Brownian{1e-4, cooling, 1}),
        Integrator(Npt{0.005, cooling, 0.5, 8.0, 1}), Integrator(Fire{0.005, 1e-9})}) {
    const auto make = [&] {
      System system = make_lattice({"fcc", {5, 5, 5}, 0.8, 1.5});
      system.positions[7][0] += 0.3;
      system.box.periodic[0] = !std::holds_alternative<Langevin>(integrator);
      for (std::uint32_t i = 0; i < 500; i += 2) system.bonds.members.push_back({i, i + 1});
      Simulation physics = simulation(system);
      physics.add_interaction("all", "all", "lj", 2, {{"epsilon", Ramp(1, 2, 0, 200)}, {"sigma", 1}});
      physics.add_bonded(Bonded::bonds, "all", "spring", {{"k", 10}, {"r0", 1}});
      physics.set_integrator(integrator);
      return physics;
    };
    Simulation whole = make();
    whole.simulate(150);
    Simulation first = make();
    first.simulate(63);
    Simulation second = make();
    second.restore(first.snapshot());
    second.simulate(87);
    first.simulate(87);
    EXPECT_TRUE(second.snapshot().exact == whole.snapshot().exact) << integrator.index();
    EXPECT_TRUE(first.snapshot().exact == whole.snapshot().exact) << integrator.index();
    EXPECT_EQ(second.state().images, whole.state().images);
    EXPECT_EQ(second.observe().time, whole.observe().time);
  }
}

TEST(EnsemblesApi, RefusesSettingsThatMakeNoSense) {
  System slab = two_particles(1);
  slab.box.periodic[2] = false;
  Simulation physics(slab, {.device = "cpu"});
  const auto refusal = [&](const Integrator& integrator) {
    return message_of([&] { physics.set_integrator(integrator); });
  };
  EXPECT_THAT(refusal(Langevin{0.1, Ramp(1, -1, 0, 9), 1}), HasSubstr("temperature: -1 is negative"));
  EXPECT_THAT(refusal(Nvt{0.1, 1, 0}), HasSubstr("tau: "));
  EXPECT_THAT(refusal(Fire{0.1}), HasSubstr("force_tolerance: "));
  EXPECT_THAT(refusal(Npt{0.1, 1, 1, PressureByAxes{{"xz", 1}}, 1}), HasSubstr("open along z"));
  EXPECT_THAT(refusal(Npt{0.1, 1, 1, PressureByAxes{{"xy", 1}, {"y", 1}}, 1}), HasSubstr("y is given twice"));
  physics.add_interaction("all", "all", Formula{"", "-dv"}, 2);
  physics.set_integrator(Brownian{0.1, 1, 1});
  EXPECT_THAT(message_of([&] { physics.simulate(1); }), HasSubstr("Brownian particles have none"));
  EXPECT_THAT(message_of([&] { physics.restore(Simulation(at_origin(3, 1)).snapshot()); }),
              HasSubstr("its particles differ"));
}

}  // namespace
}  // namespace forcelink::testing
