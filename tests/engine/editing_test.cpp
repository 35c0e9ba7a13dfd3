// Edits of a running simulation.

#include <cmath>

#include "support/random_edits.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

FORCELINK_SUITE_ON_EVERY_TARGET(Editing);

double largest_difference(const std::vector<Vector>& a, const std::vector<Vector>& b) {
  double largest = a.size() == b.size() ? 0 : INFINITY;
  for (std::size_t i = 0; i < std::min(a.size(), b.size()); ++i) {
    for (std::size_t k = 0; k < 3; ++k) largest = std::max(largest, std::abs(a[i][k] - b[i][k]));
  }
  return largest;
}

Simulation soft_mixture(const Options& options, const SoftMixture& settings = {},
                        System system = SoftMixture::first_state(5)) {
  Simulation physics(std::move(system), options);
  settings.give_to(physics);
  return physics;
}

// Forces are of order 10, hence the factors on the rounding.
TEST_P(Editing, AnySeriesOfEditsLeavesWhatAFreshSimulationHas) {
  for (const unsigned seed : {1, 2, 3}) {
    SoftMixture settings;
    Simulation physics = soft_mixture(options());
    RandomEdits edits(physics, settings, seed);
    for (int round = 0; round < 40; ++round) {
      edits.make_some_steps();
      const int kind = edits.make_one();
      SCOPED_TRACE("seed " + std::to_string(seed) + ", round " + std::to_string(round) + ", kind " +
                   std::to_string(kind));
      if (round % 3 == 0) edits.make_some_steps();

      Simulation fresh = soft_mixture(options(), settings, physics.state());
      ASSERT_LT(largest_difference(physics.forces(), fresh.forces()), 30 * rounding());
      const Observables mine = physics.observe();
      const Observables theirs = fresh.observe();
      ASSERT_NEAR(mine.potential_energy, theirs.potential_energy, 1000 * rounding());
      ASSERT_NEAR(mine.temperature, theirs.temperature, 10 * rounding());
      ASSERT_NEAR(mine.pressure, theirs.pressure, 10 * rounding());
      ASSERT_EQ(physics.members("B"), fresh.members("B"));
      if (!std::holds_alternative<Nve>(settings.integrator)) continue;
      physics.simulate(3);
      fresh.simulate(3);
      ASSERT_LT(largest_difference(unwrapped_positions(physics.state()), unwrapped_positions(fresh.state())),
                30 * rounding());
    }
  }
}

TEST_P(Editing, AnEditChangesOnlyWhatItNames) {
  SoftMixture settings;
  Simulation physics = soft_mixture(options());
  RandomEdits edits(physics, settings, 4);
  for (const int kind : {2, 3, 4, 5, 6, 8, 11}) {
    physics.simulate(40);
    const System before = physics.state();
    edits.make(kind);
    const System after = physics.state();
    EXPECT_LT(largest_difference(before.velocities, after.velocities), rounding()) << kind;
    EXPECT_LT(largest_difference(before.positions, after.positions), 1e-13) << kind;
    EXPECT_EQ(before.images, after.images) << kind;
  }
}

TEST_P(Editing, ASnapshotRepeatsLaterEditsAndStepsToTheBit) {
  const auto go_on = [](Simulation& physics, SoftMixture settings, bool reads) {
    RandomEdits edits(physics, settings, 6);
    for (const int kind : {0, 1, 7, 4, 0, 2, 9, 1, 6}) {
      physics.simulate(7);
      edits.make(kind);
      if (reads) std::ignore = physics.observe();
    }
    physics.simulate(20);
    return physics.state();
  };
  const SoftMixture settings{.integrator = Langevin{0.01, 1, 1}};
  Simulation physics = soft_mixture(options(), settings);
  go_on(physics, settings, false);
  const Snapshot snapshot = physics.snapshot();
  const System first = go_on(physics, settings, false);

  Simulation from_origin = soft_mixture(options(), settings);
  Simulation from_state = soft_mixture(options(), settings, snapshot.system);
  for (Simulation* again : {&physics, &from_origin, &from_state}) {
    again->restore(snapshot);
    const System second = go_on(*again, settings, true);
    EXPECT_EQ(first.ids, second.ids);
    EXPECT_EQ(first.positions, second.positions);
    EXPECT_EQ(first.velocities, second.velocities);
  }
}

TEST_P(Editing, ReadingAfterANewParameterChangesNoBit) {
  for (const Integrator& integrator : {Integrator(Nve{0.01}), Integrator(Npt{0.01, 1, 0.2, Ramp(2), 1})}) {
    const auto positions = [&](bool reads) {
      Simulation physics = soft_mixture(options(), {.integrator = integrator});
      for (int round = 0; round < 40; ++round) {
        physics.set_params(0, {{"epsilon", 1 + round % 3}});
        physics.set_params(2, {{"k", 8 + round % 2}});
        if (reads) std::ignore = physics.observe();
        physics.simulate(1 + round % 2);
      }
      const System before = physics.state();
      physics.set_params(2, {{"k", 1e12}});
      EXPECT_THROW(physics.simulate(5), SimulationError);
      EXPECT_LT(largest_difference(physics.state().velocities, before.velocities), rounding());
      physics.set_params(2, {{"k", 8}});
      physics.simulate(5);
      EXPECT_EQ(physics.step(), 65);
      return physics.state().positions;
    };
    EXPECT_EQ(positions(false), positions(true));
  }
}

TEST_P(Editing, ARefusedEditChangesNoBit) {
  Simulation physics = soft_mixture(options());
  Simulation untouched = soft_mixture(options());
  physics.simulate(10);
  const System now = physics.state();
  const std::size_t count = now.ids.size();
  const auto refusal = [](const auto& edit) { return message_of(edit); };

  EXPECT_THAT(refusal([&] {
                physics.remove_particles({1, 9999});
              }),
              HasSubstr("no particle has the id 9999"));
  EXPECT_THAT(refusal([&] { physics.remove_particles(now.ids); }), HasSubstr("every particle"));
  EXPECT_THAT(refusal([&] {
                physics.add_particles({.positions = {{0, NAN, 0}}, .type_names = {"C"}});
              }),
              HasSubstr("not finite"));
  EXPECT_THAT(refusal([&] {
                physics.add_particles({.positions = {{}}, .attributes = {{"age", {1}}}});
              }),
              HasSubstr(R"(the attribute "age")"));
  EXPECT_THAT(refusal([&] {
                physics.add_groups(Bonded::bonds, {{7, 9}, {2, 1}});
              }),
              HasSubstr("(2, 1) of type \"1\" is there already"));
  EXPECT_THAT(refusal([&] {
                physics.add_groups(Bonded::angles, {{1, 2, 1}});
              }),
              HasSubstr("particle 1 is twice"));
  EXPECT_THAT(refusal([&] {
                physics.remove_groups(Bonded::bonds, {{1, 2}, {1, 4}});
              }),
              HasSubstr("there is no bond (1, 4)"));
  EXPECT_THAT(refusal([&] { physics.set_masses(std::vector(count, -1.0)); }),
              HasSubstr("mass must be finite and 0 or more"));
  EXPECT_THAT(refusal([&] { physics.set_charges({1}); }), HasSubstr("1 charges for 500"));
  EXPECT_THAT(refusal([&] { physics.set_types(std::vector<std::uint32_t>(count, 2)); }),
              HasSubstr("type 2 has no name"));
  EXPECT_THAT(refusal([&] { physics.set_box(Box::rectangular({0.02, 0.02, 0.02})); }), HasSubstr("images"));
  EXPECT_THAT(refusal([&] { physics.set_params(0, {{"sigam", 1}}); }), HasSubstr("sigam"));

  physics.simulate(30);
  untouched.simulate(40);
  EXPECT_EQ(physics.state().positions, untouched.state().positions);
  EXPECT_EQ(physics.type_names(), now.type_names);
  EXPECT_THAT(physics.add_particles({.positions = {{}}}), ElementsAre(501));
}

TEST_P(Editing, OthersKeepTheirNoiseAndNoIdOrNoiseIsUsedTwice) {
  const auto gas = [] {
    Simulation physics = simulation(in_cube(50, std::vector<Vector>(6)));
    physics.set_integrator(Langevin{0.01, 1, 1});
    physics.simulate(5);
    return physics;
  };
  Simulation whole = gas();
  Simulation edited = gas();
  const System before = edited.state();
  edited.remove_particles({2, 6});
  EXPECT_THAT(
      edited.add_particles({.positions = {before.positions[5]}, .velocities = {before.velocities[5]}}),
      ElementsAre(7));
  whole.simulate(50);
  edited.simulate(50);

  std::vector<Vector> expected = whole.state().positions;
  std::vector<Vector> found = edited.state().positions;
  EXPECT_GT(largest_difference({expected.back()}, {found.back()}), 0.01);
  expected.erase(expected.begin() + 1);
  expected.pop_back();
  found.pop_back();
  EXPECT_LT(largest_difference(expected, found), rounding());
}

TEST_P(Editing, SetsFollowTheParticles) {
  System system = in_cube(20, {{-5, 0, 0}, {-3, 0, 0}, {3, 0, 0}, {5, 0, 0}});
  system.type_names = {"A", "B"};
  system.types = {0, 1, 0, 1};
  Simulation physics = simulation(system);
  physics.add_set("left", InRegion{{-10, -10, -10}, {0, 10, 10}});
  physics.add_set("ends", WithIds{{1, 4}});
  physics.add_field("B", "constant_force", {{"fx", 0}, {"fy", 2}, {"fz", 0}});
  physics.set_integrator(Nve{0.01});
  physics.simulate(1);
  const Snapshot snapshot = physics.snapshot();

  physics.remove_particles({1});
  physics.add_particles({.positions = {{-7, 0, 0}, {7, 0, 0}}, .types = {0, 1}, .type_names = {"B", "C"}});
  physics.set_types({0, 1, 1, 1, 2});
  EXPECT_THAT(physics.members("left"), ElementsAre(true, false, false, false, false));
  EXPECT_THAT(physics.members("ends"), ElementsAre(false, false, true, false, false));
  EXPECT_THAT(physics.members("C"), ElementsAre(false, false, false, false, true));
  EXPECT_THAT(physics.forces(),
              ElementsAre(Vector{}, Vector{0, 2, 0}, Vector{0, 2, 0}, Vector{0, 2, 0}, Vector{}));

  physics.restore(snapshot);
  EXPECT_THAT(physics.members("left"), ElementsAre(true, true, false, false));
  EXPECT_THAT(physics.members("ends"), ElementsAre(true, false, false, true));
  EXPECT_THAT(physics.forces(), ElementsAre(Vector{}, Vector{0, 2, 0}, Vector{}, Vector{0, 2, 0}));
}

TEST_P(Editing, AForceThatReadsTypesSeesASecondOneArrive) {
  Simulation physics = simulation(in_cube(20, {{0, 0, 0}, {1, 0, 0}}));
  physics.add_interaction("all", "all", "chase", 2);
  physics.set_integrator(Nve{1e-9});
  physics.simulate(1);
  EXPECT_LT(largest_difference(physics.forces(), {{1, 0, 0}, {-1, 0, 0}}), rounding());
  physics.set_types({0, 1}, {physics.state().type_names[0], "prey"});
  EXPECT_LT(largest_difference(physics.forces(), {{1, 0, 0}, {1, 0, 0}}), rounding());
}

TEST_P(Editing, AContactKeepsItsHistoryWhileOthersComeAndGo) {
  const auto collide = [](bool with_edits, bool forgets = false) {
    System system = in_cube(40, {{9, 9, 9}, {-0.5, 0, 0}, {-9, 9, 9}, {0.5, 0, 0}});
    system.velocities = {{}, {1, 0.4, 0}, {}, {}};
    system.attributes["diameter"] = {1, 1, 1, 1};
    Simulation physics = simulation(system);
    physics.add_interaction("all", "all", "hertz_mindlin", {},
                            {{"young", 1e4}, {"poisson", 0.3}, {"restitution", 1}, {"friction", 5}});
    physics.set_integrator(Nve{2e-5});
    System grains{.attributes = {{"diameter", std::vector(300, 1.0)}}};
    for (int k = 0; k < 300; ++k) grains.positions.push_back({2.0 * (k % 19), 2.0 * int(k / 19), -12});
    physics.simulate(1000);
    if (forgets) {  // a snapshot without the engine's state has no histories
      const Snapshot snapshot = physics.snapshot();
      physics.restore({snapshot.system, snapshot.step, snapshot.time});
    }
    if (with_edits) physics.remove_particles({1});
    physics.simulate(300);
    if (with_edits) physics.add_particles({.positions = {{5, 5, 5}}, .attributes = {{"diameter", {1}}}});
    physics.simulate(300);
    if (with_edits) physics.add_particles(grains);
    physics.simulate(300);
    if (with_edits) physics.remove_particles({3});
    physics.simulate(3000);
    return physics.state().attributes.at("spin_z")[with_edits ? 0 : 1];
  };
  // Each edit leaves out half a step of the sliding.
  const double spin = collide(false);
  EXPECT_GT(std::abs(collide(false, true) - spin), 0.1 * std::abs(spin));
  EXPECT_NEAR(collide(true), spin, 0.005 * std::abs(spin));
}

TEST_P(Editing, AttributesThatARunChangesStayWithTheirParticles) {
  System system = in_cube(30, {{0, 0, 0}, {5, 0, 0}, {10, 0, 0}});
  system.attributes["diameter"] = {1, 2, 3};
  Simulation physics = simulation(system);
  physics.add_field("all", "growing", {{"rate", 0.5}});
  physics.set_integrator(Nve{0.125});
  physics.simulate(8);
  physics.remove_particles({1});
  EXPECT_THAT(message_of([&] { physics.add_particles({.positions = {{}}}); }),
              HasSubstr(R"(need the attribute "diameter")"));
  physics.add_particles({.positions = {{}}, .attributes = {{"diameter", {0.25}}}});
  physics.simulate(8);
  physics.set_attributes({{"age", {1, 2, 3}}});
  physics.simulate(8);
  EXPECT_THAT(physics.state().attributes.at("diameter"), ElementsAre(3.5, 4.5, 1.25));
}

TEST_P(Editing, ANewBoxScalesThePositionsOrLeavesThem) {
  System system = in_cube(10, {{4.5, 1, 0}, {-4.5, 1, 0}});
  Simulation physics = simulation(system);
  physics.set_integrator(Nve{0.01});
  physics.simulate(1);
  physics.set_box(Box::rectangular({20, 10, 10}, {-10, -5, -5}));
  EXPECT_LT(largest_difference(physics.state().positions, {{9, 1, 0}, {-9, 1, 0}}), 1e-12);
  physics.set_box(Box::rectangular({22, 30, 10}, {-11, -5, -5}), Scale::no);
  EXPECT_LT(largest_difference(physics.state().positions, {{9, 1, 0}, {-9, 1, 0}}), 1e-12);

  physics.add_groups(Bonded::bonds, {{1, 2}});
  EXPECT_THAT(message_of([&] {
                physics.set_box(Box::rectangular({30, 30, 10}), Scale::no);
              }),
              HasSubstr("torn apart"));
  EXPECT_EQ(physics.box().edges[0][0], 22);
}

TEST_P(Editing, ParticlesCanBeAddedFarOutsideAnOpenBox) {
  System system = in_cube(4, {{0, 0, 0}, {1.2, 0, 0}});
  system.box.periodic = {false, false, false};
  Simulation physics = simulation(system);
  physics.add_interaction("all", "all", "lj", 2.5, unit_lj);
  physics.set_integrator(Nve{0.005});
  physics.simulate(1);
  const double one_pair = physics.observe().potential_energy;
  physics.add_particles({.positions = {{7e5, 0, 0}, {7e5 + 1.2, 0, 0}}});
  EXPECT_NEAR(physics.observe().potential_energy, one_pair + 4 * (std::pow(1.2, -12) - std::pow(1.2, -6)),
              1e-4);
}

TEST_P(Editing, ACompressionSetsNothingUpAgain) {
  Options profiled = options();
  profiled.profile = true;
  Simulation physics(make_lattice({"fcc", {6, 6, 6}, 0.1, 1}), profiled);
  physics.add_interaction("all", "all", "lj", 2.5, unit_lj);
  physics.set_integrator(Langevin{0.005, 1.5, 1});
  const double side = physics.box().edges[0][0];
  const Ramp ramp(side, side / 2, 0, 1500);
  physics.ramp_box({ramp, ramp, ramp});
  physics.simulate(1500);
  EXPECT_EQ(physics.profile().setup.count, 1);

  Simulation fresh = simulation(physics.state());
  fresh.add_interaction("all", "all", "lj", 2.5, unit_lj);
  EXPECT_NEAR(physics.observe().potential_energy, fresh.observe().potential_energy, 5000 * rounding());
}

}  // namespace
}  // namespace forcelink::testing
