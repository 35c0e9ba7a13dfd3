// Boxes, walls, ramps, mixing and the switch, against closed forms and a sum over all pairs.

#include "support/all_pairs.hpp"
#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;

FORCELINK_SUITE_ON_EVERY_TARGET(Protocols);

/// The spring is far from rest at the cutoff, so that a pair lost even there is plain to see.
void run_and_compare(Simulation& physics, double tolerance, int looks = 6, int steps = 15) {
  physics.add_interaction("all", "all", "spring", 1.5, {{"k", 0.02}, {"r0", 3}});
  physics.set_integrator(Nve{0.01});
  for (int look = 0; look < looks; ++look) {
    physics.simulate(steps);
    const auto law = [](auto, auto, double r) { return spring(0.02, 3, r); };
    expect_matches(physics, all_pairs(physics.state(), 1.5, law), tolerance);
  }
}

TEST_P(Protocols, ALeftHandedCellMayPointAnywhere) {
  Simulation physics = simulation(random_gas({{1, 2, 3}, {{{0, 6, 5}, {7, 6, 0}, {6, -1, 6}}}}, 300));
  run_and_compare(physics, rounding());
}

TEST_P(Protocols, ParticlesLeaveThroughOpenFacesAndMeetNothingAcrossThem) {
  for (const std::array periodic : {std::array{true, true, false}, std::array{false, false, false}}) {
    System system = random_gas(box_of({-1, 2, 3}, {6, 6, periodic[0] ? 2.0 : 6}, 1, 0.5), 200, 1, 1, 3);
    system.box.periodic = periodic;
    Simulation physics = simulation(system);
    run_and_compare(physics, std::max(rounding(), 1e-11));  // open edges are a million cutoffs long
    EXPECT_LT(std::ranges::min(physics.state().positions, {}, [](const Vector& x) { return x[2]; })[2], 1.5);
  }
}

TEST_P(Protocols, AParticleThatFliesOffForGoodIsAnErrorAndDoesNotComeBack) {
  System system = in_cube(1, {{0, 0, 0}});
  system.box.periodic[1] = false;
  system.velocities = {{0, -1e3, 0}};
  Simulation physics = simulation(system);
  physics.set_integrator(Nve{1e-4});
  physics.simulate(100);
  EXPECT_NEAR(physics.state().positions[0][1], -10, 10 * rounding());
  system.box.periodic = {false, false, false};
  physics = simulation(system);
  physics.set_integrator(Nve{0.1});
  EXPECT_THAT(message_of<SimulationError>([&] { physics.simulate(5000); }),
              HasSubstr("has left the open box"));
}

TEST_P(Protocols, TwoDimensionsStayFlatAndCountTwoFreedoms) {
  System system = random_gas(box_of({}, {20, 15, 0}, 3), 400);
  system.box.dimensions = 2;
  for (Vector& velocity : system.velocities) velocity[2] = 0;
  Simulation physics = simulation(system);
  run_and_compare(physics, rounding(), 3);
  physics.add_field("all", "constant_force", {{"fx", 0}, {"fy", 0}, {"fz", 1}});
  physics.set_integrator(Langevin{0.01, 2, 0.1});
  physics.simulate(60);
  const System end = physics.state();
  for (std::size_t i = 0; i < 400; ++i)
    ASSERT_EQ((Vector{end.positions[i][2], end.velocities[i][2], 0}), Vector{});
  const Observables now = physics.observe();
  EXPECT_EQ(now.volume, 300);
  EXPECT_DOUBLE_EQ(now.temperature, now.kinetic_energy / 400);
  EXPECT_NEAR(now.temperature, 2, 0.4);  // four standard deviations
  EXPECT_NEAR(now.pressure, (now.kinetic_energy + (now.virial[0] + now.virial[1]) / 2) / 300, 1e-12);
}

TEST_P(Protocols, ImagesGiveTheUnwrappedPosition) {
  System system = random_gas(box_of({-1, 0, 2}, {5, 6, 7}, 2, -1, 1), 100, 1, 3, 8);
  system.images.assign(100, {1, -2, 0});
  for (const bool with_lists : {false, true}) {
    Simulation physics = simulation(system);
    if (with_lists) physics.add_interaction("all", "all", "spring", 1, {{"k", 0}, {"r0", 1}});
    physics.set_integrator(Nve{0.01});
    physics.simulate(203);
    physics.set_seed(2);
    physics.simulate(197);
    const System end = physics.state();
    for (std::size_t i = 0; i < 100; ++i) {
      const Vector start = system.box.unwrapped(system.positions[i], system.images[i]);
      for (std::size_t k = 0; k < 3; ++k)
        ASSERT_NEAR(end.box.unwrapped(end.positions[i], end.images[i])[k],
                    start[k] + 4 * system.velocities[i][k], 10 * rounding());
    }
  }
}

TEST_P(Protocols, ListsFollowABoxThatIsSqueezedAndStretched) {
  Simulation physics = simulation(random_gas(box_of({}, {9, 9, 9}, 1), 400, 1, 1, 0.05));
  physics.ramp_box({Ramp(9, 5, 0, 80), std::nullopt, Ramp(9, 10, 20, 60)});
  run_and_compare(physics, rounding(), 12, 7);
  EXPECT_NEAR(physics.observe().volume, 5 * 9 * 10, 1e-10);
  EXPECT_NEAR(physics.box().edges[1][0], 5.0 / 9, 1e-12);

  physics.ramp_box({Ramp(5, 2, 84, 114), std::nullopt, std::nullopt});
  physics.simulate(50);  // to less than twice the cutoff
  EXPECT_NEAR(physics.state().box.edges[0][0], 2, 1e-12);
}

TEST_P(Protocols, WallsActWithAPairLawOfTheDistanceToThem) {
  struct Case {
    Wall wall;
    double distance;
    Vector normal;
  };
  const Vector at = {3, 4, 12};
  Simulation physics = simulation(in_cube(40, {at, {0, 0, 0}}));
  physics.add_set("near", WithIds{{1}});
  for (const auto& [wall, distance, normal] :
       {Case{Plane{{0, 0, 12.5}, {0, 0, -7}}, 0.5, {0, 0, -1}},
        Case{Sphere{{}, 13.25}, 0.25, {-3 / 13.0, -4 / 13.0, -12 / 13.0}},
        Case{Sphere{{3, 4, 9}, 2.25, Side::outside}, 0.75, {0, 0, 1}},
        Case{Cylinder{{0, 0, 5}, {0, 0, 2}, 5.5}, 0.5, {-0.6, -0.8, 0}}}) {
    physics.add_wall(std::holds_alternative<Plane>(wall) ? "near" : "all", wall, "spring", 1,
                     {{"k", 8}, {"r0", 2}}, Shift::yes);
    EXPECT_NEAR(physics.observe().potential_energy, spring(8, 2, distance).energy - 4, 10 * rounding());
    const std::vector<Vector> forces = physics.forces();
    for (std::size_t k = 0; k < 3; ++k)
      EXPECT_NEAR(forces[0][k], spring(8, 2, distance).force * normal[k], 10 * rounding());
    EXPECT_EQ(forces[1], Vector{});
    physics.remove_interaction(0);
  }
}

TEST_P(Protocols, AWallReflectsAParticleOrNamesOneThatGetsThrough) {
  System system = in_cube(10, {{0, 0, 1.2}});
  system.box.periodic[2] = false;
  system.velocities = {{0.5, 0, -1}};
  Simulation physics = simulation(system);
  physics.add_wall("all", Plane{{}, {0, 0, 1}}, Formula{"10*(1 - r)^3"}, 1);
  physics.set_integrator(Nve{0.002});
  physics.simulate(1000);
  EXPECT_NEAR(physics.state().velocities[0][2], 1, 1e-4);  // the time step's error
  EXPECT_EQ(physics.state().velocities[0][0], 0.5);
  physics.set_velocities({{0, 0, -10}});
  EXPECT_THAT(message_of<SimulationError>([&] { physics.simulate(1000); }),
              AllOf(HasSubstr("behind the wall"), HasSubstr("particle 1 at")));
}

TEST_P(Protocols, ARampedParameterActsAtEveryStepAndTheShiftFollowsIt) {
  // Each force is linear in its parameter, and the particles are too heavy to move. So the impulse is in
  // closed form.
  const Ramp ramp(1, 5, 10, 50);
  System system = two_particles(0.5);
  system.masses = {1e12, 1e12};
  system.types = {0, 1};
  system.type_names = {"A", "B"};
  const std::vector<std::pair<ForceChoice, Parameters>> forces = {{"spring", {{"k", ramp}, {"r0", 2}}},
                                                                  {Formula{"k*(r - 2)^2/2"}, {{"k", ramp}}},
                                                                  {"flat", {{"height", ramp}}}};
  for (const auto& [force, params] : forces) {
    for (const char* second : {"all", "B"}) {
      Simulation physics = simulation(system);
      physics.add_interaction("all", second, force, 0.9, params, Shift::yes);
      physics.set_integrator(Nve{1});
      const double first_force = physics.forces()[1][0];
      const double first_energy = physics.observe().potential_energy;
      physics.simulate(30);
      EXPECT_NEAR(physics.observe().potential_energy, 3 * first_energy, rounding() + 1e-8);
      physics.simulate(40);
      EXPECT_NEAR(physics.state().velocities[1][0] * 1e12 / first_force, 10 * 1 + 40 * 3 + 20 * 5,
                  1e3 * rounding() + 1e-4);
    }
  }
}

TEST_P(Protocols, TemperatureAndPressureFollowRamps) {
  Simulation physics = simulation(make_lattice({"fcc", {10, 10, 10}, 1, 1}));
  physics.set_integrator(Npt{0.02, Ramp(1, 1.2, 0, 200), 0.02, Ramp(1, 1.4, 0, 200), 0.2});
  physics.simulate(100);
  EXPECT_NEAR(physics.observe().temperature, 1.1, 0.06);  // four standard deviations, like the rest
  physics.simulate(200);
  EXPECT_NEAR(physics.observe().temperature, 1.2, 0.065);
  EXPECT_NEAR(physics.observe().volume / 4000, 1.2 / 1.4, 0.055);
}

TEST_P(Protocols, MixesParametersOverSetsThatOverlap) {
  const System system = random_gas(box_of({}, {6, 6, 6}), 150, 3);
  Simulation physics = simulation(system);
  physics.add_set("some", InRegion{{0, 0, 0}, {3, 6, 6}});
  physics.add_interaction("some", "all", "spring", 2,
                          {{"k", PerType{Mean::geometric, {{"1", 1}, {"2", 4}, {"3", 9}}}},
                           {"r0", PerType{Mean::arithmetic, {{"1", 3}, {"2", 4}, {"3", 5}}}}});
  const auto law = [&](std::size_t i, std::size_t j, double r) {
    const double a = system.types[i] + 1;
    const double b = system.types[j] + 1;
    return std::min(system.positions[i][0], system.positions[j][0]) < 3 ? spring(a * b, 2 + (a + b) / 2, r)
                                                                        : EnergyAndForce{};
  };
  expect_matches(physics, all_pairs(system, 2, law), rounding());
  EXPECT_THAT(physics.energies(),
              testing::ElementsAre(::testing::DoubleNear(physics.observe().potential_energy, 1e-9)));
  EXPECT_THAT(
      message_of([&] {
        physics.set_force(0, "spring", {{"k", PerType{Mean::geometric, {{"1", 1}, {"3", 1}}}}, {"r0", 1}});
      }),
      HasSubstr(R"(the type "2" has no value for "k")"));
}

TEST_P(Protocols, TheSwitchMultipliesTheEnergyAndTheForceIsItsSlope) {
  const System system = random_gas(box_of({}, {6, 6, 6}), 150, 2);
  for (const ForceChoice& force : {ForceChoice("spring"), ForceChoice(Formula{"k*(r - r0)^2/2"})}) {
    Simulation physics = simulation(system);
    physics.add_interaction("1", "all", force, 2, {{"k", 1}, {"r0", 3}}, Switch{1.2});
    physics.add_interaction("2", "2", force, 2, {{"k", 1}, {"r0", 3}}, Shift::yes);
    const auto law = [&](std::size_t i, std::size_t j, double r) {
      const auto [energy, push] = spring(1, 3, r);
      if (system.types[i] + system.types[j] == 2) return EnergyAndForce{energy - 0.5, push};
      const double x = std::max(0.0, (r - 1.2) / 0.8);
      const double factor = 1 - 10 * std::pow(x, 3) + 15 * std::pow(x, 4) - 6 * std::pow(x, 5);
      return EnergyAndForce{
          energy * factor,
          push * factor + energy * (30 * x * x - 60 * std::pow(x, 3) + 30 * std::pow(x, 4)) / 0.8};
    };
    expect_matches(physics, all_pairs(system, 2, law), rounding());
  }
}

TEST(ProtocolsApi, ARampThatAForceRefusesIsRefusedAtOnce) {
  Simulation physics(two_particles(1), {.device = "cpu"});
  EXPECT_THAT(message_of([&] {
                physics.add_interaction("all", "all", "mie", 2,
                                        {{"epsilon", 1}, {"sigma", 1}, {"n", Ramp(12, 5, 0, 99)}, {"m", 6}});
              }),
              HasSubstr("n > m"));
  EXPECT_THAT(message_of([&] { physics.add_interaction("all", "all", Formula{"r"}, 2, {}, Switch{2}); }),
              HasSubstr("switch: "));
  EXPECT_THAT(message_of([&] { physics.add_wall("all", Plane{}, Formula{"r"}, 2); }),
              HasSubstr("normal has no direction"));
}

}  // namespace
}  // namespace forcelink::testing
