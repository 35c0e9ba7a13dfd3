// Laws as authors write them, against closed forms and finite differences.

#include <cmath>

#include "plugins/expressions.h"
#include "support/all_pairs.hpp"
#include "support/laws.hpp"

namespace forcelink::testing {
namespace {

class Laws : public LawTest {};
INSTANTIATE_TEST_SUITE_P(On, Laws, ::testing::ValuesIn(targets), ::testing::PrintToStringParamName());

using std::abs, std::exp, std::pow;

TEST_P(Laws, ShippedPairForcesFollowTheirFormulas) {
  const double mie_prefactor = 9.5 / 4.5 * pow(9.5 / 5, 5 / 4.5);
  expect_right({
      {"lj",
       {{"epsilon", 1.5}, {"sigma", 0.9}},
       [](double r) { return 6 * (pow(0.9 / r, 12) - pow(0.9 / r, 6)); }},
      {"mie",
       {{"epsilon", 2}, {"sigma", 1}, {"n", 9.5}, {"m", 5}},
       [=](double r) { return 2 * mie_prefactor * (pow(r, -9.5) - pow(r, -5)); }},
      {"yukawa", {{"a", 3}, {"kappa", 0.7}}, [](double r) { return 3 * exp(-0.7 * r) / r; }},
      {"buckingham",
       {{"a", 900}, {"rho", 0.2}, {"c", 3}},
       [](double r) { return 900 * exp(-r / 0.2) - 3 / pow(r, 6); }},
      {"gaussian", {{"epsilon", 2}, {"sigma", 0.8}}, [](double r) { return 2 * exp(-r * r / 1.28); }},
      {"dpd",
       {{"a", 25}, {"gamma", 4}, {"temperature", 0}},
       [](double r) { return 25 * 2.5 * pow(1 - r / 2.5, 2) / 2; }},
      {"spring", {{"k", 7}, {"r0", 1.1}}, [](double r) { return 3.5 * pow(r - 1.1, 2); }},
      {"morse",
       {{"d0", 2}, {"alpha", 3}, {"r0", 1.2}},
       [](double r) { return 2 * (exp(-6 * (r - 1.2)) - 2 * exp(-3 * (r - 1.2))); }},
  });
}

// Each side of every exponent at which a power changes its method, with bases of both signs.
TEST_P(Laws, AWholeExponentMayBeAParameter) {
  for (const double n : {-64, -63, -62, -16, -1, 0, 1, 2, 15, 16, 17, 31, 32, 63, 64, 65}) {
    for (const double base : {-1.125, 0.0, 0.875}) {
      if (base == 0 && n < 0) continue;
      Simulation physics = simulation(two_particles(2));
      physics.add_interaction("all", "all", "power_of_distance", 2.5, {{"origin", 2 - base}, {"n", n}});
      const double energy = pow(base, n), force = n == 0 ? 0 : -n * pow(base, n - 1);
      const auto error = [&](double value) {
        return (1 + abs(n)) * rounding() * (base == 0 ? 1 : abs(value));
      };
      EXPECT_NEAR(physics.observe().potential_energy, energy, error(energy)) << base << '^' << n;
      EXPECT_NEAR(physics.forces()[1][0], force, error(force)) << base << '^' << n;
    }
  }
}

TEST_P(Laws, AForceOverTheDistanceIsKnownByItsArgument) {
  const auto bell = [](double r) { return exp(-r * r); };
  expect_right({{"bell", {}, bell},
                {"bell_with_helper", {}, bell},
                {"spring_with_helper", {}, nullptr, [](double r) { return -3 * r; }}});
}

TEST_P(Laws, AFunctionGivesAForceAndAStructAnEnergyWithDefaults) {
  const auto well = [](double depth) {
    return [=](double r) { return -depth * exp(-pow((r - 1.8) / 0.2, 2) / 2); };
  };
  expect_right({{"well", {}, well(0.3)}, {"well", {{"depth", 2}}, well(2)}});
  expect_right({{"spring_func", {}, nullptr, [](double r) { return -25 * r; }},
                {"with_intrinsics",
                 {},
                 nullptr,
                 [](double r) {
                   return 1 / std::sqrt(r) + exp(-r) + 2 / r + abs(r - 1.5) + std::max(r, 1.0) + r * r;
                 }}},
               2e-6);  // both are written with float
}

TEST_P(Laws, EveryMathsFunctionIsDifferentiated) {
  std::vector<Case> cases;
#define ADD_CASE(expression) \
  cases.push_back({"expression", {{"which", cases.size()}}, [](double r) -> double { return expression; }});
  FOR_EACH_EXPRESSION(ADD_CASE)
  expect_right(cases);
}

TEST_P(Laws, PluginsThatShareEveryNameKeepTheirOwnCode) {
  expect_right({{"twin_a", {}, nullptr, [](double r) { return 3 * r; }},
                {"twin_b", {}, nullptr, [](double r) { return 7 * r * r; }}});
}

TEST_P(Laws, ConstantTablesAndManyRegistersWork) {
  const auto many_registers = [](double r) {
    std::array<double, 96> values{};
    for (int k = 0; k < 96; ++k) values[k] = 1 / (r + k);
    for (int n = 0; n < 3 * 96; ++n) values[n % 96] += 0.25 * values[(n + 37) % 96] * values[(n + 11) % 96];
    double sum = 0;
    for (const double value : values) sum += value;
    return sum;
  };
  expect_right({{"staircase", {}, nullptr, [](double r) { return r < 1   ? 1
                                                                 : r < 2 ? 4
                                                                         : 9; }},
                {"many_registers", {}, nullptr, many_registers},
                {"twin_a", {}, nullptr, [](double r) { return 3 * r; }}});
  expect_right({{"large_table", {{"slope", 2}}, nullptr, [](double r) { return 2 * std::floor(100 * r); }}});
}

TEST_P(Laws, PairForcesReadChargesAndRelativeVelocity) {
  System system = two_particles(2);
  system.charges = {0.5, 3};
  system.velocities = {{1, 1, 0}, {-1, 4, 4}};
  Simulation physics = simulation(system);
  physics.add_interaction("all", "all", "charge_sum", 3);
  physics.add_interaction("all", "all", "slip", 3);
  EXPECT_NEAR(physics.forces()[1][0], 3.5 + (-2 + 10 * 5), 50 * rounding());
}

TEST_P(Laws, NoiseIsSharedByAPairAndOtherwiseIndependent) {
  constexpr int pairs = 1000;
  System system{.box = Box::rectangular({10, 10, 5 * pairs})};
  for (int n = 0; n < pairs; ++n)
    system.positions.insert(system.positions.end(), {{1, 1, 5.0 * n}, {2, 1, 5.0 * n}});
  system.masses.assign(2 * pairs, 1e20);
  Simulation physics = simulation(system);
  physics.add_interaction("all", "all", "just_noise", 2);
  physics.set_integrator(Nve{1});
  const auto draw = [&] {
    const std::vector<Vector> forces = physics.forces();
    std::vector<double> noise;
    for (std::size_t n = 0; n < pairs; ++n) {
      EXPECT_EQ(forces[2 * n][0], -forces[2 * n + 1][0]);
      noise.push_back(forces[2 * n][0]);
    }
    return noise;
  };
  const auto mean_product = [](const std::vector<double>& a, const std::vector<double>& b, int offset = 0) {
    double sum = 0;
    for (int n = 0; n < pairs; ++n) sum += a[n] * b[(n + offset) % pairs];
    return sum / pairs;
  };
  const double allowed = 4 / std::sqrt(pairs);  // four standard errors
  const std::vector<double> first = draw();
  EXPECT_EQ(draw(), first);
  EXPECT_NEAR(mean_product(first, std::vector(pairs, 1.0)), 0, allowed);
  EXPECT_NEAR(mean_product(first, first), 1, allowed);
  EXPECT_NEAR(mean_product(first, first, 1), 0, allowed) << "between pairs";
  physics.simulate(1);
  const std::vector<double> second = draw();
  EXPECT_NEAR(mean_product(first, second), 0, allowed) << "between steps";
  physics.set_seed(2);
  const std::vector<double> reseeded = draw();
  EXPECT_NEAR(mean_product(second, reseeded), 0, allowed) << "between seeds";
  physics.add_interaction("all", "all", "just_noise", 2);
  EXPECT_NEAR(mean_product(draw(), reseeded), 1, 2 * allowed) << "between interactions";
}

TEST_P(Laws, FieldsReadTimeVelocityChargeAndMass) {
  System system = in_cube(100, {{0, 0, 0}, {5, 5, 5}, {9, 9, 9}});
  system.type_names = {"ion", "dust", "free"};
  system.types = {0, 1, 2};
  system.velocities = {{2, 3, 0}, {0, 0, 0}, {1, 1, 1}};
  system.charges = {0.5, 1, 1};
  system.masses = {1, 3, 1};
  Simulation physics = simulation(system);
  physics.add_field("ion", "driven");
  physics.add_field("dust", "driven", {{"magnetic", false}});
  EXPECT_EQ(physics.forces(), (std::vector<Vector>{{1.5, -1, 0}, {}, {}}));
  physics.set_integrator(Nve{0.25});
  physics.simulate(8);
  EXPECT_EQ(physics.forces()[1], (Vector{6, 0, 0}));
  EXPECT_NEAR(physics.state().velocities[1][0], 2, rounding());
}

TEST_P(Laws, AWallIsFiniteAtItsCentre) {
  Simulation physics = simulation(in_cube(16, {{0, 0, 0}, {0, 3, -4}}));
  physics.add_field("all", "wall", {{"radius", 2}});
  const std::vector<Vector> forces = physics.forces();
  EXPECT_EQ(forces[0], Vector{});
  EXPECT_NEAR(forces[1][1], -3.6, 4 * rounding());
  EXPECT_NEAR(forces[1][2], 4.8, 4 * rounding());
  EXPECT_NEAR(physics.observe().potential_energy, 9, 1e-12);
}

TEST_P(Laws, AVectorOfWholeNumbersIsOfReals) {
  Simulation physics = simulation(two_particles(1));
  physics.add_field("all", "ramp");
  EXPECT_NEAR(physics.forces()[0][1], -std::sqrt(8), 3 * rounding());
}

TEST_P(Laws, RoundingNeverTakesALawPastItsCutoff) {
  System system{.box = Box::rectangular({10, 10, 300})};
  std::vector<double> cutoffs;
  for (std::uint32_t n = 0; n < 30; ++n) {
    cutoffs.push_back(1 + 0.1 * n);
    system.type_names.push_back(std::to_string(n));
    system.types.insert(system.types.end(), 3, n);
    for (const double x : {0.0, cutoffs[n] / 2, std::nextafter(cutoffs[n], 0)})
      system.positions.push_back({x, 0, 10.0 * n});
  }
  Simulation physics = simulation(system);
  for (std::size_t n = 0; n < cutoffs.size(); ++n) {
    physics.add_interaction(system.type_names[n], system.type_names[n], "hertz", cutoffs[n],
                            {{"diameter", cutoffs[n]}}, Shift::yes);
  }
  EXPECT_NEAR(physics.observe().potential_energy, 60 * pow(0.5, 2.5), 10 * rounding());
}

TEST_P(Laws, AFieldIsExactFarFromTheOrigin) {
  Simulation physics =
      simulation({.box = Box::rectangular({8, 8, 8}, {1e6, 0, 0}), .positions = {{1e6 + 4.001, 4, 4}}});
  physics.add_field("all", "harmonic_trap", {{"k", 1000}, {"x0", 1e6 + 4}, {"y0", 4}, {"z0", 4}});
  EXPECT_NEAR(physics.forces()[0][0], -1, 1e-6);  // doubles are 1e-10 apart there
}

}  // namespace
}  // namespace forcelink::testing
