// Neighbour lists, sets and tables, against a sum over all pairs.

#include "support/all_pairs.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

FORCELINK_SUITE_ON_EVERY_TARGET(Neighbors);

/// A spring that is far from rest at the cutoff, so that a pair lost even there is plain to see.
void expect_no_lost_pair(Simulation physics, double cutoff, double tolerance, int looks = 6, int steps = 7) {
  const double k = 0.02;
  physics.add_interaction("all", "all", "spring", cutoff, {{"k", k}, {"r0", 2 * cutoff}});
  physics.set_integrator(Nve{0.01});
  for (int look = 0; look < looks; ++look, physics.simulate(steps)) {
    SCOPED_TRACE(physics.step());
    const auto law = [&](auto, auto, double r) { return spring(k, 2 * cutoff, r); };
    expect_matches(physics, all_pairs(physics.state(), cutoff, law), tolerance);
  }
}

TEST_P(Neighbors, FindsEveryPairAsParticlesMove) {
  expect_no_lost_pair(simulation(random_gas(box_of({-3, 2, 5}, {9, 11, 13}), 901)), 1.7, rounding());
}

TEST_P(Neighbors, FindsEveryPairInATiltedBox) {
  expect_no_lost_pair(simulation(random_gas(box_of({}, {12, 10, 11}, 5.9, -4, 4.5), 700)), 1.9, rounding());
}

TEST_P(Neighbors, FindsEveryPairWhenTheCutoffIsHalfTheBox) {
  expect_no_lost_pair(simulation(random_gas(box_of({}, {5, 5, 5}), 90)), 2.5, rounding());
}

TEST_P(Neighbors, FindsEveryPairInAThinTiltedSlab) {
  expect_no_lost_pair(simulation(random_gas(box_of({}, {4.4, 6, 30}, 1, 0.5, 2), 400)), 2.1, rounding());
}

TEST_P(Neighbors, FindsEveryPairAmongHundredsOfNeighbors) {
  expect_no_lost_pair(simulation(random_gas(box_of({}, {10, 10, 10}), 1500)), 3.6, rounding(), 2);
}

TEST_P(Neighbors, KeepsItsAccuracyForADropInAVastBox) {
  // The judge's own positions are rounded to 1e-11 here.
  expect_no_lost_pair(simulation(random_gas(box_of({-5e4, -5e4, -5e4}, {1e5, 1e5, 1e5}), 500, 1, 8e-5)), 1.5,
                      std::max(rounding(), 1e-9));
}

TEST_P(Neighbors, IgnoresParticlesThatOnlyAFoldedGridBringsTogether) {
  System system = random_gas(box_of({}, {4096, 4096, 4096}), 100, 1, 1e-3);
  for (std::size_t i = 0; i < 100; ++i) {
    const Vector x = system.positions[i];
    system.positions.push_back({x[0] + 1024, x[1] - 512, x[2]});
  }
  expect_no_lost_pair(simulation({.box = system.box, .positions = system.positions}), 1.5,
                      std::max(rounding(), 1e-10), 2);
}

/// A GPU divides its work in other ways as a system grows, and these sizes reach each of them on an H100.
TEST_P(Neighbors, CopiesOfASystemMoveAsItDoesAtEverySize) {
  const System cell = make_lattice({"fcc", {5, 5, 5}, 0.8442, 3});
  const auto end_of = [&](std::uint64_t copies) {
    Simulation physics = simulation(replicate(cell, {copies, copies, copies}));
    physics.add_interaction("all", "all", "lj", 2.5, {{"epsilon", 1}, {"sigma", 1}}, Switch{2});
    physics.add_interaction("all", "all", "census", 1.3);
    physics.set_integrator(Nve{0.005});
    physics.simulate(15);
    return std::pair(physics.state(),
                     physics.observe().potential_energy / static_cast<double>(physics.particle_count()));
  };
  const auto [wanted, energy] = end_of(1);
  for (const std::uint64_t copies : on_gpu() ? std::vector{4, 5, 10} : std::vector{2}) {
    const auto [found, its_energy] = end_of(copies);
    EXPECT_NEAR(its_energy, energy, 10 * rounding());
    double worst = 0;
    std::size_t miscounted = 0;
    for (std::size_t i = 0; i < found.velocities.size(); ++i) {
      worst = std::max(worst, std::abs(found.velocities[i][0] - wanted.velocities[i % 500][0]));
      miscounted += found.attributes.at("neighbors")[i] != wanted.attributes.at("neighbors")[i % 500] ? 1 : 0;
    }
    EXPECT_LT(worst, 100 * rounding()) << copies;
    EXPECT_EQ(miscounted, 0) << copies;
  }
}

TEST_P(Neighbors, GrowsItsListsWhenAGasCollapses) {
  Simulation physics = simulation(random_gas(box_of({-20, -20, -20}, {40, 40, 40}), 600, 1, 0.9, 0));
  physics.add_interaction("all", "all", "spring", 2, {{"k", 1e-3}, {"r0", 4}});
  const System start = physics.state();
  std::vector<Vector> inward;
  for (const Vector& x : start.positions) inward.push_back({-x[0], -x[1], -x[2]});
  physics.set_velocities(inward);
  physics.set_integrator(Nve{0.005});
  physics.simulate(190);
  const Reference reference =
      all_pairs(physics.state(), 2, [](auto, auto, double r) { return spring(1e-3, 4, r); });
  EXPECT_GT(reference.energy, 300) << "nearly all pairs should now be in range";
  expect_matches(physics, reference, rounding());
}

/// A GPU's search has room for the hits of 250 neighbours, or in a small system 1,500, and searches again for
/// a particle that has more.
TEST_P(Neighbors, FindsEveryPairInAndAroundACrowd) {
  System system = random_gas(box_of({-10, -10, -10}, {20, 20, 20}), 6000);
  for (std::size_t i = 0; i < 5000; ++i) {
    for (double& x : system.positions[i]) x *= 0.2;
  }
  system.box = box_of({-15, -15, -15}, {150, 150, 150});
  Reference reference = all_pairs(system, 4, [](auto, auto, double r) { return spring(1e-3, 4, r); });
  const auto check = [&] {
    Simulation physics = simulation({.box = system.box, .positions = system.positions});
    physics.add_interaction("all", "all", "spring", 4, {{"k", 1e-3}, {"r0", 4}});
    expect_matches(physics, reference, rounding());
  };
  check();

  // These meet nobody, and make the system large.
  for (const Vector& x : make_lattice({"sc", {30, 30, 30}, 0.008}).positions) {
    if (x[0] > 32 && x[0] < 148) system.positions.push_back({x[0] - 15, x[1] - 15, x[2] - 15});
  }
  reference.forces.resize(system.positions.size());
  reference.in_doubt.resize(system.positions.size());
  check();
}

TEST_P(Neighbors, Gives378PairsOfTypesTheirOwnParametersAndCutoffs) {
  const System system = random_gas(box_of({}, {10, 10, 10}), 800, 27);
  const auto stiffness = [](std::uint32_t a, std::uint32_t b) { return 0.01 * (1 + a + b); };
  const auto cutoff = [](std::uint32_t a, std::uint32_t b) { return 1 + 0.1 * (a * b % 17); };
  Simulation physics = simulation(system);
  for (std::uint32_t a = 0; a < 27; ++a) {
    for (std::uint32_t b = a; b < 27; ++b) {
      physics.add_interaction(system.type_names[a], system.type_names[b], "spring", cutoff(a, b),
                              {{"k", stiffness(a, b)}, {"r0", 3}}, Shift{(a + b) % 2 == 0});
    }
  }
  physics.set_integrator(Nve{0.01});
  physics.simulate(25);
  const auto law = [&](std::size_t i, std::size_t j, double r) {
    const std::uint32_t a = system.types[i];
    const std::uint32_t b = system.types[j];
    if (r >= cutoff(a, b)) return EnergyAndForce{};
    EnergyAndForce result = spring(stiffness(a, b), 3, r);
    if ((a + b) % 2 == 0) result.energy -= spring(stiffness(a, b), 3, cutoff(a, b)).energy;
    return result;
  };
  expect_matches(physics, all_pairs(physics.state(), 3, law), rounding());
}

TEST_P(Neighbors, AddsSevenForcesOverSetsThatOverlap) {
  const System system = random_gas(box_of({}, {9, 9, 9}), 400, 3);
  Simulation physics = simulation(system);
  WithIds even;
  for (std::int64_t id = 2; id <= 400; id += 2) even.ids.push_back(id);
  physics.add_set("even", even);
  physics.add_set("low", InRegion{{-HUGE_VAL, -HUGE_VAL, 0}, {HUGE_VAL, HUGE_VAL, 4.5}});
  physics.add_set("most", OfTypes{{"1", "3"}});
  const std::vector<std::string> names = {"all", "even", "low", "most", "2"};
  const auto is_in = [&](std::size_t set, std::size_t i) {
    return std::array{true, i % 2 == 1, system.positions[i][2] < 4.5, i % 3 != 1, i % 3 == 1}[set];
  };
  const std::vector<std::array<std::size_t, 2>> between = {{0, 0}, {1, 2}, {2, 3}, {3, 3},
                                                           {4, 0}, {1, 2}, {2, 1}};
  const auto cutoff = [](std::size_t n) { return 1.2 + 0.2 * static_cast<double>(n); };
  for (std::size_t n = 0; n < between.size(); ++n) {
    physics.add_interaction(names[between[n][0]], names[between[n][1]], "spring", cutoff(n),
                            {{"k", 1 + n}, {"r0", 3}});
  }
  const auto law = [&](std::size_t i, std::size_t j, double r) {
    double k = 0;
    for (std::size_t n = 0; n < between.size(); ++n) {
      const auto [a, b] = between[n];
      if (r < cutoff(n) && ((is_in(a, i) && is_in(b, j)) || (is_in(a, j) && is_in(b, i))))
        k += static_cast<double>(1 + n);
    }
    return spring(k, 3, r);
  };
  expect_matches(physics, all_pairs(system, 3, law), rounding());
}

TEST_P(Neighbors, ShiftsEachPairByItsOwnEnergyAtTheCutoff) {
  const System system = random_gas(box_of({}, {8, 8, 8}), 200);
  Simulation physics = simulation(system);
  physics.add_interaction("all", "all", "debye", 3, {{"prefactor", 2}, {"kappa", 0.4}}, Shift::yes);
  const auto law = [&](std::size_t i, std::size_t j, double r) {
    const auto energy = [&](double x) {
      return 2 * system.charges[i] * system.charges[j] * std::exp(-0.4 * x) / x;
    };
    return EnergyAndForce{energy(r) - energy(3), energy(r) * (0.4 + 1 / r)};
  };
  expect_matches(physics, all_pairs(system, 3, law), rounding());
}

TEST_P(Neighbors, AssumesNoUnitOfLengthOrForce) {
  const double radius = 1e-5;  // grains of 10 micrometres, in SI units
  System system = random_gas(box_of({}, {20 * radius, 20 * radius, 20 * radius}), 500, 1, 1, 1e-3);
  system.masses.assign(500, 1e-11);
  Simulation physics = simulation(system);
  physics.add_interaction("all", "all", "spring", 2 * radius, {{"k", 1e-7}, {"r0", 3 * radius}});
  physics.set_integrator(Nve{1e-4});
  physics.simulate(100);
  const auto law = [&](auto, auto, double r) { return spring(1e-7, 3 * radius, r); };
  expect_matches(physics, all_pairs(physics.state(), 2 * radius, law), rounding());
}

}  // namespace
}  // namespace forcelink::testing
