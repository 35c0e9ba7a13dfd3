// What the API refuses, and what it says.

#include <cmath>
#include <cstdlib>

#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::StartsWith;

Simulation on_cpu(System system = two_particles(1.5), Precision precision = Precision::mixed) {
  return Simulation(std::move(system),
                    {.device = "cpu", .precision = precision, .plugin_folders = {built_plugins()}});
}

std::string refusal(const std::string& force, double cutoff, const Parameters& params,
                    const std::string& set = "all") {
  return message_of([&] { on_cpu().add_interaction("all", set, force, cutoff, params); });
}

TEST(Api, NamesTheArgumentAndTheRemedy) {
  EXPECT_THAT(refusal("jl", 2, unit_lj), StartsWith("force: unknown force \"jl\"; did you mean \"lj\""));
  EXPECT_THAT(refusal("lj", 2, unit_lj, "B"), StartsWith("between: there is no set or type \"B\""));
  EXPECT_THAT(refusal("lj", 5000, unit_lj), AllOf(StartsWith("cutoff: "), HasSubstr("images")));
  EXPECT_THAT(refusal("lj", NAN, unit_lj), StartsWith("cutoff: "));
  EXPECT_THAT(refusal("wall", 2, {}), HasSubstr("is a field"));
  EXPECT_THAT(message_of([] { on_cpu().add_field("all", "lj", unit_lj); }), HasSubstr("is a pair force"));
  EXPECT_THAT(message_of([] { on_cpu().simulate(1); }), HasSubstr("no integrator"));
  EXPECT_THAT(message_of([] { on_cpu().set_integrator(Nve{-1}); }), StartsWith("dt: "));
}

TEST(Api, ChecksParameters) {
  EXPECT_THAT(refusal("lj", 2, {{"epsilon", 1}, {"sigam", 1}}),
              HasSubstr("no parameter \"sigam\" (it takes epsilon, sigma)"));
  EXPECT_THAT(refusal("lj", 2, {{"epsilon", 1}}), HasSubstr("needs the parameter \"sigma\""));
  EXPECT_THAT(refusal("lj", 2, {{"epsilon", INFINITY}, {"sigma", 1}}), HasSubstr("not finite"));
  EXPECT_THAT(refusal("expression", 2, {{"which", 1.5}}), HasSubstr("which = 1.5 must be a whole number"));
  EXPECT_THAT(refusal("mie", 2, {{"epsilon", 1}, {"sigma", 1}, {"n", 6}, {"m", 6}}), HasSubstr("n > m > 0"));
}

TEST(Api, RefusesAParameterThatSinglePrecisionWouldTurnToZero) {
  const Parameters si = {{"a", 1e-16}, {"rho", 3e-11}, {"c", 1e-77}};
  EXPECT_THAT(refusal("buckingham", 2, si), HasSubstr("c = 1e-77 is out of the range of single precision"));
  EXPECT_NO_THROW(
      on_cpu(two_particles(1), Precision::full).add_interaction("all", "all", "buckingham", 2, si));
}

TEST(Api, RefusesChargesWhoseProductSinglePrecisionWouldTurnToZero) {
  System system = two_particles(1);
  system.charges = {6e-20, 6e-20};
  EXPECT_THAT(message_of([&] { on_cpu(system).add_interaction("all", "all", "charge_sum", 2); }),
              HasSubstr("the charge 6e-20 of particle 1"));
}

TEST(Api, ARefusedCallChangesNothing) {
  Simulation physics = on_cpu();
  physics.add_interaction("all", "all", "lj", 2, unit_lj);
  const std::vector<Vector> before = physics.forces();
  EXPECT_THROW(physics.add_interaction("all", "all", "lj", 2, {}), InputError);
  EXPECT_THROW(physics.set_positions({{0, 0, 0}}), InputError);
  EXPECT_THROW(physics.set_positions({{0, 0, 0}, {NAN, 0, 0}}), InputError);
  EXPECT_EQ(physics.forces(), before);
}

TEST(Api, ChecksSystemsAndSets) {
  const auto with = [](const auto& change) {
    System system = two_particles(1);
    change(system);
    return message_of([&] { on_cpu(system); });
  };
  EXPECT_THAT(with([](System& s) { s.ids = {4, 4}; }), HasSubstr("ids must increase"));
  EXPECT_THAT(with([](System& s) { s.masses = {1, -1}; }), HasSubstr("particle 2: its mass"));
  EXPECT_THAT(with([](System& s) { s.charges = {1}; }), HasSubstr("1 charges for 2 particles"));
  EXPECT_THAT(with([](System& s) { s.types = {0, 1}; }), HasSubstr("has no name"));
  EXPECT_THAT(with([](System& s) { s.box.edges[1][1] = 0; }), HasSubstr("enclose a volume"));
  EXPECT_THAT(message_of([] { on_cpu().add_set("some", WithIds{{3}}); }),
              HasSubstr("no particle has the id 3"));
  EXPECT_THAT(message_of([] { on_cpu().add_set("A", WithIds{{1}}); }), HasSubstr("already"));
  EXPECT_THAT(message_of([] { Simulation(two_particles(1), {.device = "tpu"}); }),
              HasSubstr("cpu, gpu or gpu:N"));
  EXPECT_THAT(message_of([] { Simulation(two_particles(1), {.device = "gpu:99"}); }),
              StartsWith("device: there is no"));
}

TEST(Api, SaysWhichDeviceItChoseAndWhatAForceLacks) {
  std::vector<std::string> messages;
  Simulation physics(two_particles(1),
                     {.device = "cpu",
                      .precision = Precision::full,
                      .plugin_folders = {built_plugins()},
                      .on_message = [&](const std::string& text) { messages.push_back(text); }});
  physics.add_interaction("all", "all", "lj", 2, unit_lj);
  ASSERT_EQ(messages.size(), 1);
  EXPECT_THAT(messages[0], StartsWith("device: cpu"));
  physics.add_interaction("all", "all", "spring_func", 2);
  EXPECT_THAT(messages, AllOf(Contains(HasSubstr("adds nothing to the energy")),
                              Contains(HasSubstr("stays in single precision"))));
}

TEST(Api, EveryInstructionSetGivesTheSameForces) {
  const auto energy_after_some_steps = [](const char* instruction_set) {
    setenv("FORCELINK_INSTRUCTION_SET", instruction_set, 1);
    Simulation physics = on_cpu(make_lattice({"fcc", {5, 5, 5}, 0.8442, 1.44}), Precision::full);
    unsetenv("FORCELINK_INSTRUCTION_SET");
    physics.add_interaction("all", "all", "morse", 2.5, {{"d0", 1}, {"alpha", 5}, {"r0", 1.1}});
    physics.set_integrator(Nve{0.005});
    physics.simulate(30);
    return physics.observe().potential_energy;
  };
  const double baseline = energy_after_some_steps("baseline");
  EXPECT_NEAR(energy_after_some_steps("avx2") / baseline, 1, 1e-12);
  EXPECT_NEAR(energy_after_some_steps("avx512") / baseline, 1, 1e-12);
}

}  // namespace
}  // namespace forcelink::testing
