// Lists that outlive half the skin, and a GPU's tiles. A GPU has both only in large systems, so the judge is
// a new simulation of the same state on the CPU, whose first lists neighbors_test.cpp holds to all pairs.

#include "support/all_pairs.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

using Forces = std::function<void(Simulation&)>;

/// It is 0 at both ends, so rounding can neither switch a pair on nor turn a close one round, while a pair
/// that has come in unlisted shows.
void add_dome(Simulation& physics, const std::string& a, const std::string& b, double cutoff) {
  physics.add_interaction(a, b, "dome", cutoff, {{"reach", cutoff}});
}

Forces dome_to(double cutoff) {
  return [cutoff](Simulation& physics) { add_dome(physics, "all", "all", cutoff); };
}

class LongLivedLists : public OnEveryTarget {
 protected:
  static std::size_t count() { return on_gpu() ? 120000 : 4000; }
  static double side(double density) { return std::cbrt(static_cast<double>(count()) / density); }

  static System gas(double density, std::uint32_t types = 1) {
    const double length = side(density);
    return random_gas(box_of({-3, 2, 5}, {length, length, length}), count(), types);
  }

  static void expect_exact(Simulation& physics, const Forces& add_forces, int looks = 4, int steps = 9) {
    for (int look = 0; look < looks; ++look) {
      if (look > 0) physics.simulate(steps);
      SCOPED_TRACE(physics.step());
      Simulation judge(
          physics.state(),
          {.device = "cpu", .precision = Precision::full, .threads = 2, .plugin_folders = {built_plugins()}});
      add_forces(judge);
      const std::vector<Vector> found = physics.forces(), wanted = judge.forces();
      double worst = 0;
      double largest = 1;
      for (std::size_t i = 0; i < found.size(); ++i) {
        for (std::size_t k = 0; k < 3; ++k) {
          worst = std::max(worst, std::abs(found[i][k] - wanted[i][k]));
          largest = std::max(largest, std::abs(wanted[i][k]));
        }
      }
      ASSERT_LT(worst, std::max(rounding(), 1e-11) * largest);  // the judge gets positions in double
      const double energy = judge.observe().potential_energy;
      EXPECT_NEAR(physics.observe().potential_energy, energy, rounding() * std::abs(energy));
    }
  }

  static void expect_exact(System system, const Forces& add_forces, int looks = 4) {
    Simulation physics = simulation(std::move(system));
    add_forces(physics);
    physics.set_integrator(Nve{0.01});
    expect_exact(physics, add_forces, looks);
  }
};

INSTANTIATE_TEST_SUITE_P(On, LongLivedLists, ::testing::ValuesIn(targets),
                         ::testing::PrintToStringParamName());

TEST_P(LongLivedLists, HoldInAGas) { expect_exact(gas(0.8), dome_to(2.5)); }

TEST_P(LongLivedLists, HoldInADiluteGas) { expect_exact(gas(0.01), dome_to(2)); }

TEST_P(LongLivedLists, HoldAmongHundredsOfNeighbors) { expect_exact(gas(1), dome_to(4.5), 2); }

TEST_P(LongLivedLists, HoldInACrystal) {
  const auto cells = static_cast<std::uint64_t>(side(4));
  expect_exact(make_lattice({"fcc", {cells, cells, cells}, 1, 0.3}), dome_to(2.3));
}

TEST_P(LongLivedLists, HoldInATiltedBox) {
  const double length = side(0.8);
  const Box box = box_of({}, {length, length, length}, 0.4 * length, -0.2 * length, 0.3 * length);
  expect_exact(random_gas(box, count()), dome_to(2.1));
}

TEST_P(LongLivedLists, HoldInASlabWithAnOpenAxis) {
  const double length = 2 * side(0.8);
  Box box = box_of({}, {length / 8, length, length});
  box.periodic[0] = false;
  expect_exact(random_gas(box, count()), dome_to(2));
}

/// An open box's grid is folded, so some bricks hold particles of both drops.
TEST_P(LongLivedLists, HoldInTwoDropsInAnOpenBox) {
  System system = gas(0.8);
  system.box.periodic = {false, false, false};
  for (std::size_t i = 0; i < count(); ++i) {
    Vector& x = system.positions[i];
    if (i % 8 == 0 && x[1] < side(0.8) / 4) x[0] += 64 * side(0.8);
  }
  expect_exact(system, dome_to(2.5));
}

/// The middle grows too dense for a tile, and each kind of room runs out on the way.
TEST_P(LongLivedLists, HoldAsPartOfAGasCollapses) {
  const double length = side(0.8);
  System system =
      random_gas(box_of({-length / 2, -length / 2, -length / 2}, {length, length, length}), count());
  system.masses.assign(count(), 1e3);
  for (std::size_t i = 0; i < count(); ++i) {
    const Vector& x = system.positions[i];
    if (std::hypot(x[0], x[1], x[2]) < length / 3) system.velocities[i] = {-3 * x[0], -3 * x[1], -3 * x[2]};
  }
  Simulation physics = simulation(system);
  dome_to(2)(physics);
  physics.set_integrator(Nve{0.004});
  expect_exact(physics, dome_to(2), 4, 18);
}

/// A few fast particles among slow ones each meet a pair that no list had, at a step of their own.
TEST_P(LongLivedLists, EndAtTheStepAtWhichAPairIsMissing) {
  System system = gas(0.3);
  for (std::size_t i = 0; i < count(); ++i) {
    for (double& speed : system.velocities[i]) speed *= i % (count() / 5) == 0 ? 4 : 1.5;
  }
  system.masses.assign(count(), 1e3);
  Simulation physics = simulation(system);
  dome_to(2)(physics);
  physics.set_integrator(Nve{0.01});
  expect_exact(physics, dome_to(2), 16, 1);
}

TEST_P(LongLivedLists, HoldWithTypesAndExclusions) {
  const auto cells = static_cast<std::uint64_t>(side(1));
  System system = make_lattice({"sc", {cells, cells, cells}, 1, 0.5});
  system.type_names = {"A", "B", "C"};
  system.types.resize(system.positions.size());
  system.charges.clear();
  for (std::uint32_t i = 0; i < system.positions.size(); ++i) {
    system.types[i] = i % 3;
    system.charges.push_back(1 + i % 7 / 7.0);
    if (i % cells > 0) system.bonds.members.push_back({i - 1, i});
  }
  expect_exact(system, [](Simulation& physics) {
    physics.set_exclusions({.one_two = true, .one_three = true});
    add_dome(physics, "A", "all", 2.4);
    add_dome(physics, "B", "B", 2.2);
    add_dome(physics, "C", "B", 2.3);
    physics.add_interaction("all", "all", Formula{"qi*qj*(4 - r^2)^2/16"}, 2);
  });
}

TEST_P(LongLivedLists, HoldInABoxThatShrinks) {
  Simulation physics = simulation(gas(0.8));
  dome_to(2.5)(physics);
  physics.set_integrator(Nve{0.01});
  physics.ramp_box({Ramp(side(0.8), 0.95 * side(0.8), 0, 30), {}, Ramp(side(0.8), 1.03 * side(0.8), 0, 30)});
  expect_exact(physics, dome_to(2.5));
}

TEST_P(LongLivedLists, RepeatToTheBitFromASnapshot) {
  Simulation physics = simulation(gas(0.8));
  dome_to(2.5)(physics);
  physics.set_integrator(Nvt{.dt = 0.01, .temperature = 1, .tau = 1});
  physics.simulate(17);
  const Snapshot middle = physics.snapshot();
  physics.simulate(30);
  Simulation other = simulation(gas(0.8));
  dome_to(2.5)(other);
  other.set_integrator(Nvt{.dt = 0.01, .temperature = 1, .tau = 1});
  other.restore(middle);
  other.simulate(30);
  EXPECT_TRUE(other.state().positions == physics.state().positions);
  EXPECT_TRUE(other.state().velocities == physics.state().velocities);
}

/// Each force is one pair's, so the two sides' separations are seen to the bit.
TEST_P(LongLivedLists, GiveBothSidesOfAPairOneSeparation) {
  System system = gas(0.8, 2);
  std::ranges::fill(system.types, 0);
  constexpr std::size_t pairs = 4;
  for (std::size_t k = 0; k < pairs; ++k) {
    const double along = side(0.8) * static_cast<double>(k) / pairs;
    system.positions[2 * k] = {along - 3.7, along + 1.4, along + 4.6};
    system.positions[2 * k + 1] = {along - 2.4, along + 2.3, along + 5.5};
    system.types[2 * k] = system.types[2 * k + 1] = 1;
  }
  Simulation physics = simulation(system);
  add_dome(physics, "1", "1", 2.5);
  physics.add_interaction("2", "2", "spring", 2.5, {{"k", 1}, {"r0", 0}});
  const std::vector<Vector> forces = physics.forces();
  for (std::size_t k = 0; k < pairs; ++k) {
    const Vector& force = forces[2 * k];
    EXPECT_EQ(forces[2 * k + 1], (Vector{-force[0], -force[1], -force[2]}));
    EXPECT_LT(std::hypot(force[0] - 1.3, force[1] - 0.9, force[2] - 0.9), 2.5e-6);
  }
}

TEST_P(LongLivedLists, LeaveOutPairsWhoseForceIsZero) {
  System system = gas(0.8, 2);
  for (std::size_t i = 0; i < count(); ++i) system.charges[i] *= i % 5 == 0 ? 1 : 0;
  const auto list_length = [&](const ForceChoice& force, const Parameters& params) {
    Options profiled = options();
    profiled.profile = true;
    Simulation physics(system, profiled);
    add_dome(physics, "all", "all", 1.5);
    physics.add_interaction("all", "all", force, 3.5, params);
    physics.set_integrator(Nve{1e-4});
    physics.simulate(1);
    const double length = physics.profile().list_length;

    // A neutral particle that gets a charge feels all others.
    std::vector<double> charges = system.charges;
    charges[1] = 1;
    physics.set_charges(charges);
    expect_exact(
        physics,
        [&](Simulation& judge) {
          add_dome(judge, "all", "all", 1.5);
          judge.add_interaction("all", "all", Formula{"(qi*qj + 1e-30)*(3.5 - r)^2"}, 3.5);
        },
        1);
    return length;
  };
  const double whole = list_length(Formula{"(qi*qj + 1e-30)*(3.5 - r)^2"}, {});
  EXPECT_LT(list_length(Formula{"qi*qj*(3.5 - r)^2"}, {}), whole / 3);
  EXPECT_LT(list_length("charged_spring", {{"r0", 3.5}}), whole / 3);
}

TEST_P(LongLivedLists, RefuseAForceThatIsNotZeroWhereItSays) {
  Simulation physics = simulation(two_particles(1));
  EXPECT_THAT(message_of([&] {
                physics.add_interaction("all", "all", "charged_spring", 3, {{"r0", 2}, {"of_neutral", 1e-6}});
              }),
              ::testing::HasSubstr(R"(says that it is 0 without "charge", and at r =)"));
}

/// Two particles of the second type close in by more than the skin, which their lists outlast while their
/// cutoff is short.
TEST_P(LongLivedLists, StartAnewWhenASnapshotMeetsLongerCutoffs) {
  System system = in_cube(30, {{0, 0, 0}, {2.7, 0, 0}});
  for (int k = 0; k < 196; ++k) system.positions.push_back({2.1 * (k % 14), 2.1 * (k / 14 % 14), 10});
  system.velocities.assign(system.positions.size(), {});
  system.velocities[0][0] = 1;
  system.velocities[1][0] = -1;
  system.type_names = {"A", "B"};
  system.types.assign(system.positions.size(), 0);
  system.types[0] = system.types[1] = 1;
  Simulation physics = simulation(system);
  physics.set_skin(0.6);
  add_dome(physics, "A", "A", 2);
  add_dome(physics, "B", "B", 1.6);
  physics.set_integrator(Nve{0.1});
  physics.simulate(5);
  const Snapshot snapshot = physics.snapshot();
  add_dome(physics, "B", "B", 2);
  const double energy = physics.observe().potential_energy;
  physics.restore(snapshot);
  EXPECT_NE(energy, 0);
  EXPECT_NEAR(physics.observe().potential_energy, energy, rounding() * std::abs(energy));
}

/// Lists that left a type out take it in when its parameter leaves 0, by an edit or along a ramp.
TEST_P(LongLivedLists, FollowAParameterThatLeavesZero) {
  for (const bool by_ramp : {false, true}) {
    Simulation physics = simulation(two_particles(2));
    physics.add_interaction("all", "all", "dome", 1, {{"reach", 1}});
    physics.add_interaction("all", "all", "lj", 3,
                            {{"epsilon", by_ramp ? Ramp(0, 1, 0, 2) : Ramp(0)}, {"sigma", 1}});
    physics.set_integrator(Nve{1e-9});
    physics.simulate(2);
    if (!by_ramp) physics.set_params(1, {{"epsilon", 1}});
    EXPECT_NEAR(physics.observe().potential_energy, 4 * (0x1p-12 - 0x1p-6), 1e-7);
  }
}

}  // namespace
}  // namespace forcelink::testing
