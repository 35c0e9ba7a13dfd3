// The shipped hertz_mindlin, against closed forms and LAMMPS.

#include <cmath>
#include <numbers>

#include "support/bodies.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

FORCELINK_SUITE_ON_EVERY_TARGET(Grains);

Parameters material(double young, double restitution, double friction) {
  return {{"young", young}, {"poisson", 0.3}, {"restitution", restitution}, {"friction", friction}};
}

System grains(double side, std::vector<Vector> positions, std::vector<double> diameters,
              std::vector<double> masses) {
  System system = in_cube(side, std::move(positions));
  system.box.periodic = {false, false, false};
  system.attributes["diameter"] = std::move(diameters);
  system.masses = std::move(masses);
  return system;
}

TEST_P(Grains, OfTenMicrometresBounceWithTheirRestitutionAtAnySpeed) {
  const double d = 1e-5, mass = 2500 * std::numbers::pi * d * d * d / 6;
  for (const double speed : {0.02, 0.5}) {
    // A pair, and one at a wall.
    System system =
        grains(1e-3, {{0, 0, 0}, {1.5 * d, 0, 0}, {0, 0, -9.5 * d}}, {d, 2 * d, d}, {mass, 8 * mass, mass});
    system.velocities = {{speed, 0, 0}, {}, {0, 0, -speed}};
    system.units = Units::si;
    Simulation physics = simulation(system);
    physics.add_interaction("all", "all", "hertz_mindlin", {}, material(7e10, 0.6, 0.5));
    physics.add_wall("all", Plane{{0, 0, -10 * d}, {0, 0, 1}}, "hertz_mindlin", {}, material(7e10, 0.8, 0.5));
    physics.set_integrator(Nve{5e-11});
    physics.simulate(3000);
    const std::vector<Vector> v = physics.state().velocities;
    // The slower ones overlap by only 300 units of a distance's last place in single precision.
    const double tolerance = speed < 0.1 && rounding() > 1e-8 ? 1e-2 : 2e-3;
    EXPECT_NEAR((v[1][0] - v[0][0]) / speed, 0.6, tolerance);
    EXPECT_NEAR(v[2][2] / speed, 0.8, tolerance);
  }
}

TEST_P(Grains, SlidingTurnsToRollingAtFiveSeventhsOfTheSpeed) {
  System system = grains(10, {{0, 0, 0.5}}, {1}, {1});
  system.velocities = {{0.7, 0, 0}};
  Simulation physics = simulation(system);
  physics.add_wall("all", Plane{{}, {0, 0, 1}}, "hertz_mindlin", {}, material(1e6, 0.3, 0.25));
  physics.add_field("all", "weight", {{"gx", 0}, {"gy", 0}, {"gz", -1}});
  physics.set_integrator(Nve{5e-4});
  physics.simulate(800);
  EXPECT_NEAR(physics.state().velocities[0][0], 0.7 - 0.25 * 0.4, 1e-3);
  physics.simulate(3200);
  EXPECT_NEAR(physics.state().velocities[0][0], 0.5, 2e-4);
  EXPECT_NEAR(vector_of(physics.state(), "spin", 0)[1], 1, 1e-3);
}

/// From LAMMPS 29 Sep 2021, with `pair_coeff * * hertz KN 0.7 tangential mindlin KT 1.0 MU damping tsuji`,
/// where KN is 4/3 E* and KT is 8 G*. Its damping for 0.7 is ours for 0.77767. Its levers ignore the overlap,
/// which is 1% of a radius here.
TEST_P(Grains, AnObliqueCollisionEndsAsInLammps) {
  struct Outcome {
    double friction;
    Vector velocity, spin, other_spin;
  };
  for (const Outcome& lammps : {Outcome{0.1,
                                        {-0.128992, -0.697555, -0.044753},
                                        {1.847406, 0.181070, -3.432455},
                                        {-0.050935, -0.939560, 0.189442}},
                                Outcome{2,
                                        {-0.318521, -0.332011, -0.211919},
                                        {1.308134, 0.827749, -1.406818},
                                        {-0.230948, -0.723695, 0.865614}}}) {
    System system = grains(20, {{0, 0, 0}, {1.1, 0.6, 0.1}}, {1, 1.5}, {1, 2});
    system.velocities = {{1, -0.2, 0.1}, {-0.3, 0, 0}};
    set_vectors(system, "spin", {{2, 0, -4}, {0, -1, 0}});
    Simulation physics = simulation(system);
    physics.add_interaction("all", "all", "hertz_mindlin", {}, material(1e6, 0.77767, lammps.friction));
    physics.set_integrator(Nve{1e-5});
    physics.simulate(3000);
    const System end = physics.state();
    const double allowed = lammps.friction < 1 ? 0.006 : 0.02;
    for (std::size_t k = 0; k < 3; ++k) {
      EXPECT_NEAR(end.velocities[0][k], lammps.velocity[k], allowed / 5);
      EXPECT_NEAR(vector_of(end, "spin", 0)[k], lammps.spin[k], allowed);
      EXPECT_NEAR(vector_of(end, "spin", 1)[k], lammps.other_spin[k], allowed);
    }
  }
}

Simulation heap(const Options& options) {
  System system = make_lattice({"fcc", {3, 3, 3}, 1.3, 0.5});
  system.box.periodic[2] = false;
  for (std::size_t i = 0; i < 108; ++i)
    system.attributes["diameter"].push_back(0.95 + 0.002 * static_cast<double>(i * 37 % 108));
  Simulation physics(system, options);
  physics.add_interaction("all", "all", "hertz_mindlin", {}, material(1e3, 0.5, 0.5));
  physics.add_wall("all", Plane{{0, 0, -0.5}, {0, 0, 1}}, "hertz_mindlin", {}, material(1e3, 0.5, 0.5));
  physics.add_field("all", "weight", {{"gx", 2}, {"gy", 0}, {"gz", -5}});
  physics.set_integrator(Nve{0.002});
  return physics;
}

TEST_P(Grains, NeitherReadingNorARestartChangesABit) {
  Simulation unbroken = heap(options()), watched = heap(options()), resumed = heap(options());
  unbroken.simulate(1000);
  for (int step = 0; step < 500; ++step) {
    watched.simulate(1);
    static_cast<void>(watched.forces());
  }
  resumed.restore(watched.snapshot());
  resumed.simulate(500);
  const System expected = unbroken.state(), found = resumed.state();
  EXPECT_EQ(found.positions, expected.positions);
  EXPECT_EQ(found.velocities, expected.velocities);
  EXPECT_EQ(found.attributes, expected.attributes);
  EXPECT_GT(unbroken.observe().rotational_energy, 1);
}

}  // namespace
}  // namespace forcelink::testing
