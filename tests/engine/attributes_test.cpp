// What a force can declare, against closed forms and a sum over all pairs.

#include <numeric>

#include "support/all_pairs.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

FORCELINK_SUITE_ON_EVERY_TARGET(Declared);

/// From 0.2 to 2, all different, and mostly small.
System polydisperse(const Box& box, std::size_t count) {
  System system = random_gas(box, count);
  for (std::size_t i = 0; i < count; ++i)
    system.attributes["diameter"].push_back(
        0.2 * std::pow(10, std::pow(static_cast<double>(i) / static_cast<double>(count - 1), 4)));
  return system;
}

TEST_P(Declared, EachPairHasItsOwnCutoffAtASizeRatioOfTen) {
  Box open = box_of({}, {5, 6, 7});
  open.periodic = {true, false, false};
  for (const Box& box : {box_of({}, {6, 7, 8}), box_of({}, {6, 7, 8}, 2, -1, 1), open}) {
    const System system = polydisperse(box, 700);
    const std::vector<double>& d = system.attributes.at("diameter");
    Simulation physics = simulation(system);
    physics.add_interaction("all", "all", Formula{"0.01*diameter_i*diameter_j*(r - 3)^2"}, {"diameter", 1.1},
                            {}, Shift::yes);
    physics.set_integrator(Nve{0.01});
    for (int look = 0; look < 3; ++look) {
      physics.simulate(15);
      const auto law = [&](std::size_t i, std::size_t j, double r) {
        const double k = 0.02 * d[i] * d[j], cutoff = 0.55 * (d[i] + d[j]);
        return r < cutoff ? EnergyAndForce{spring(k, 3, r).energy - spring(k, 3, cutoff).energy,
                                           spring(k, 3, r).force}
                          : EnergyAndForce{};
      };
      expect_matches(physics, all_pairs(physics.state(), 2.2, law), rounding());
    }
    EXPECT_EQ(physics.state().attributes.at("diameter"), d);
  }
}

TEST_P(Declared, ListsAreRightForTypesWhoseCutoffsDifferWidely) {
  const System system = random_gas(box_of({}, {9, 8, 10}), 900, 3);
  const double cutoffs[3][3] = {{0.4, 2.9, 0.7}, {2.9, 3.5, 0}, {0.7, 0, 1}};
  Simulation physics = simulation(system);
  for (int a = 0; a < 3; ++a) {
    for (int b = a; b < 3; ++b) {
      if (cutoffs[a][b] > 0)
        physics.add_interaction(system.type_names[a], system.type_names[b], "spring", cutoffs[a][b],
                                {{"k", 0.01}, {"r0", 5}});
    }
  }
  physics.set_integrator(Nve{0.01});
  physics.simulate(40);
  const auto law = [&](std::size_t i, std::size_t j, double r) {
    return r < cutoffs[i % 3][j % 3] ? spring(0.01, 5, r) : EnergyAndForce{};
  };
  expect_matches(physics, all_pairs(physics.state(), 3.5, law), rounding());
}

TEST_P(Declared, AnAttributeFollowsItsRateUpToTheBoundOfItsCutoff) {
  System system = two_particles(1.5);
  system.attributes["diameter"] = {1, 1};
  Simulation physics = simulation(system);
  physics.add_interaction("all", "all", "soft_sphere", 2.005, {{"epsilon", 2}});
  physics.add_field("all", "growing", {{"rate", 1}});
  physics.set_frozen({"all"});
  physics.set_integrator(Nve{0.01});
  physics.simulate(30);
  physics.set_seed(2);  // a new engine must not add or lose a step
  physics.simulate(50);
  EXPECT_NEAR(physics.state().attributes.at("diameter")[1], 1.8, rounding());
  EXPECT_NEAR(physics.observe().potential_energy, std::pow(1 - 1.5 / 1.8, 2), rounding());
  EXPECT_THAT(message_of<SimulationError>([&] { physics.simulate(50); }),
              AllOf(HasSubstr("step 101:"), HasSubstr("\"diameter\" of particle 1"), HasSubstr("2.005")));
}

TEST_P(Declared, ParticlesThatGrowKeepTheirMomentsOfInertiaThroughARestart) {
  System system = two_particles(1.5);
  system.attributes = {{"diameter", {1, 1}}, {"spin_z", {2, 2}}};
  const auto growing = [&] {
    Simulation physics = simulation(system);
    physics.add_field("all", "growing", {{"rate", 1}});
    physics.add_field("all", "twist");
    physics.set_integrator(Nve{0.01});
    return physics;
  };
  Simulation first = growing(), second = growing();
  second.restore(first.snapshot());
  second.simulate(50);
  first.restore(second.snapshot());
  first.set_seed(2);
  first.simulate(50);
  EXPECT_NEAR(first.state().attributes.at("diameter")[0], 2, rounding());
  EXPECT_NEAR(first.observe().rotational_energy, 2 * 0.1 * 2 * 2 / 2, rounding());
}

TEST_P(Declared, SumsRunInOrderAndReachTheState) {
  const System system = random_gas(box_of({}, {6, 6, 6}), 300);
  Simulation physics = simulation(system);
  physics.add_interaction("all", "all", "census", 1.2);
  physics.add_interaction("all", "all", "second_census", 1.2);
  physics.set_integrator(Nve{0.01});
  for (int look = 0; look < 2; ++look, physics.simulate(60)) {
    const System now = physics.state();
    std::vector<double> neighbors(300), walks(300);
    all_pairs(now, 1.2,
              [&](auto i, auto j, double) { return ++neighbors[i], ++neighbors[j], EnergyAndForce{}; });
    const Reference toward = all_pairs(now, 1.2, [&](auto i, auto j, double r) {
      walks[i] += neighbors[j];
      walks[j] += neighbors[i];
      return EnergyAndForce{0, -r};
    });
    EXPECT_EQ(now.attributes.at("neighbors"), neighbors);
    EXPECT_EQ(now.attributes.at("walks"), walks);
    for (std::size_t i = 0; i < 300; ++i)
      EXPECT_NEAR(now.attributes.at("crowd_y")[i], toward.forces[i][1], 10 * rounding());
  }
}

TEST_P(Declared, AChasingPairMovesOff) {
  System system = two_particles(1);
  system.types = {0, 1};
  system.type_names = {"A", "B"};
  Simulation by_law = simulation(system), by_sets = simulation(system);
  by_law.add_interaction("all", "all", "chase", 2);
  by_sets.add_one_way("A", "B", Formula{"", "-1"}, 2);
  by_sets.add_one_way("B", "A", Formula{"", "1"}, 2);
  for (Simulation* physics : {&by_law, &by_sets}) {
    physics->set_integrator(Nve{0.01});
    physics->simulate(200);
    const System end = physics->state();
    EXPECT_NEAR(end.positions[0][0], 2, 10 * rounding());
    EXPECT_NEAR(end.positions[1][0], 3, 10 * rounding());
    EXPECT_NEAR(physics->observe().temperature, 8.0 / 6, 10 * rounding());  // no momentum is conserved
  }
}

TEST_P(Declared, ParticleNoiseIsNormalIndependentAndNewAtEachStep) {
  Simulation physics = simulation(make_lattice({"sc", {16, 16, 16}, 1}));
  physics.add_field("all", "kicked");
  physics.set_integrator(Nve{0.01});
  const std::vector<Vector> first = physics.forces();
  EXPECT_EQ(physics.forces(), first);
  physics.simulate(1);
  const std::vector<Vector> second = physics.forces();
  double square = 0, fourth = 0, across = 0, in_time = 0;
  for (std::size_t i = 0; i < 4096; ++i) {
    square += first[i][0] * first[i][0] / 4096;
    fourth += std::pow(first[i][1], 4) / 4096;
    across += first[i][0] * first[i][2] / 4096;
    in_time += first[i][0] * second[i][0] / 4096;
  }
  // Four standard errors.
  EXPECT_NEAR(square, 1, 0.09);
  EXPECT_NEAR(fourth, 3, 0.62);
  EXPECT_NEAR(across, 0, 0.063);
  EXPECT_NEAR(in_time, 0, 0.063);
}

/// Free flight, so the age of each contact is known. Each particle has about 20, which is more than there is
/// room for at first.
TEST_P(Declared, AHistoryLastsExactlyAsLongAsItsContact) {
  System system = random_gas(box_of({}, {5, 5, 5}), 180);
  system.attributes["diameter"].assign(180, 1);
  Simulation physics = simulation(system);
  physics.add_interaction("all", "all", "spring", 1, {{"k", 0}, {"r0", 1}});
  physics.add_interaction("all", "all", "stopwatch", 1.5);
  physics.set_integrator(Nve{0.02});
  std::map<std::pair<std::size_t, std::size_t>, double> ages;
  for (int step = 0; step <= 40; ++step, physics.simulate(1)) {
    if (step == 25) physics.remove_interaction(0);
    const auto earlier = std::exchange(ages, {});
    std::vector<double> expected(180);
    all_pairs(physics.state(), 1.5, [&](auto i, auto j, double) {
      const double age = earlier.contains({i, j}) ? earlier.at({i, j}) + 1 : 0;
      ages[{i, j}] = age;
      expected[i] += age;
      expected[j] += age;
      return EnergyAndForce{};
    });
    if (step % 8 != 0) continue;
    const std::vector<Vector> torques = physics.torques();
    for (std::size_t i = 0; i < 180; ++i)
      ASSERT_EQ(torques[i], (Vector{expected[i], 0, 0})) << "step " << step << ", particle " << i;
  }
}

TEST_P(Declared, WithNoCutoffEveryPairCountsHoweverFarFromTheOrigin) {
  Box box = box_of({1e5, 0, 0}, {1000, 1000, 1000});
  box.periodic = {false, false, false};
  System system = random_gas(box, 300, 2);
  system.positions[299] = system.positions[0];
  system.positions[299][0] += 1e-3;
  Simulation physics = simulation(system);
  physics.add_interaction("1", "all", Formula{"r^2/2"}, Cutoff::none());
  physics.add_interaction("all", "all", Formula{"1/r"}, 0.5);
  physics.add_interaction("all", "all", "census", Cutoff::none());
  const auto law = [](auto i, auto j, double r) {
    const EnergyAndForce far = i % 2 == 0 || j % 2 == 0 ? spring(1, 0, r) : EnergyAndForce{};
    return r < 0.5 ? EnergyAndForce{far.energy + 1 / r, far.force + 1 / (r * r)} : far;
  };
  expect_matches(physics, all_pairs(system, 1e9, law), std::max(rounding(), 1e-7));
  EXPECT_EQ(physics.state().attributes.at("neighbors"), std::vector(300, 299.0));
}

TEST_P(Declared, CheckFindsAWrongTorqueASumsMissingHalfAndAHiddenChase) {
  if (!mixed()) GTEST_SKIP() << "check tries both precisions by itself";
  System system = make_lattice({"fcc", {3, 3, 3}, 1, 1});
  system.attributes["diameter"].assign(108, 1);
  system.types.assign(108, 1);
  system.types[0] = 0;
  system.type_names = {"A", "B"};
  const auto failures = [&](const char* force, const Parameters& params) {
    Simulation physics = simulation(system);
    physics.add_interaction("all", "all", force, 1.5, params);
    std::string text;
    const CheckReport report = physics.check();
    for (const Finding& finding : report[0].findings)
      text += finding.verdict == Verdict::failed ? finding.test + ": " + finding.detail + "\n" : "";
    return text;
  };
  EXPECT_EQ(failures("rods", {}) + failures("crowding", {}) + failures("chase", {}), "");
  EXPECT_THAT(failures("rods", {{"lever", 2}}),
              AllOf(HasSubstr("derivative: with particle"), HasSubstr("the torque about"),
                    HasSubstr("angular momentum")));
  EXPECT_THAT(failures("crowding", {{"other", 0}}), HasSubstr("the force along"));
  EXPECT_THAT(failures("undeclared_chase", {}), HasSubstr("reciprocal = false"));
}

TEST(DeclaredApi, NamesWhatIsMissingOrOutOfOrder) {
  const auto refusal = [](const Attributes& attributes, const auto& set_up) {
    return message_of([&] {
      System system = two_particles(1);
      system.attributes = attributes;
      Simulation physics(system, {.device = "cpu", .plugin_folders = {built_plugins()}});
      set_up(physics);
      static_cast<void>(physics.observe());
    });
  };
  const auto pair = [](const ForceChoice& force, const Cutoff& cutoff, const Parameters& params = {}) {
    return [=](Simulation& physics) { physics.add_interaction("all", "all", force, cutoff, params); };
  };
  const Attributes sized = {{"diameter", {1, 2}}};
  EXPECT_THAT(refusal({}, pair(Formula{"r"}, {})), HasSubstr("no cutoff of its own"));
  EXPECT_THAT(refusal(sized, pair(Formula{"size_i*size_j*r"}, 2)),
              AllOf(HasSubstr("\"size\""), HasSubstr("they have diameter")));
  EXPECT_THAT(refusal({}, pair("soft_sphere", {}, {{"epsilon", 1}})),
              HasSubstr("\"diameter\", which the particles do not have"));
  EXPECT_THAT(refusal(sized, pair("soft_sphere", 1.5, {{"epsilon", 1}})),
              HasSubstr("particle 2 has the diameter 2"));
  EXPECT_THAT(refusal(sized, pair(Formula{"cutoff - r"}, {"diameter", 1})),
              HasSubstr("must then be one number"));
  EXPECT_THAT(refusal(sized, pair("dpd", {"diameter", 1}, {{"a", 1}, {"gamma", 1}, {"temperature", 1}})),
              HasSubstr("one \"cutoff\""));
  EXPECT_THAT(refusal({}, pair(Formula{"1/r"}, Cutoff::none())), HasSubstr("open along every axis"));
  EXPECT_THAT(refusal({}, pair("rods", 2)), HasSubstr("makes particles turn"));
  EXPECT_THAT(refusal({{"mass", {1, 1}}}, pair("rods", 2)), HasSubstr("particles have that already"));
  EXPECT_THAT(
      refusal({},
              [&](Simulation& physics) { pair("second_census", 2)(physics), pair("census", 2)(physics); }),
      HasSubstr("reads \"neighbors\" before interactions[1] has written it"));
  EXPECT_THAT(
      refusal({}, [&](Simulation& physics) { pair("census", 2)(physics), pair("census", 3)(physics); }),
      HasSubstr("and so does interactions[0]"));
  EXPECT_THAT(refusal(sized,
                      [&](Simulation& physics) {
                        pair("soft_sphere", {}, {{"epsilon", 1}})(physics);
                        physics.add_field("all", "growing", {{"rate", 1}});
                      }),
              HasSubstr("must give a bound"));
}

}  // namespace
}  // namespace forcelink::testing
