// Matrices of types as a C++ program gives them.

#include "support/targets.hpp"

namespace forcelink::testing {
namespace {

FORCELINK_SUITE_ON_EVERY_TARGET(TypeMatrices);

/// A, B and B along x, 1 apart.
System three_in_a_row() {
  System system = in_cube(10, {{0, 0, 0}, {1, 0, 0}, {2, 0, 0}});
  system.types = {0, 1, 1};
  system.type_names = {"A", "B"};
  return system;
}

TEST_P(TypeMatrices, EachPairHasItsOwnParameterAndCutoff) {
  Simulation three = simulation(three_in_a_row());
  three.add_interaction("all", "all", Formula{"k*r"}, PerPair{.rows = {{3, 1.5}, {1.5, 3}}},
                        {{"k", PerPair{.by_name = {{"B", {{"A", 2}, {"B", 5}}}, {"A", {{"A", 9}}}}}}});
  EXPECT_NEAR(three.observe().potential_energy, 2 + 5, 10 * rounding());
  three.set_params(0, {{"k", PerPair{.rows = {{9, 3}, {3, 1}}}}});
  EXPECT_NEAR(three.observe().potential_energy, 3 + 1, 10 * rounding());
}

TEST(TypeMatrix, IsGivenInOneWayOnly) {
  Simulation three(three_in_a_row(), {.device = "cpu"});
  const auto refusal = [&](const Cutoff& cutoff) {
    return message_of([&] { three.add_interaction("all", "all", Formula{"r"}, cutoff); });
  };
  EXPECT_THAT(refusal(PerPair{.by_name = {{"A", {{"A", 1}}}}, .rows = {{1, 1}, {1, 1}}}),
              ::testing::StartsWith("cutoff: the matrix is given both by rows and by name"));
  Cutoff bounded = PerPair{.rows = {{1, 1}, {1, 1}}};
  bounded.distance = 2;
  EXPECT_THAT(refusal(bounded), ::testing::StartsWith("cutoff: a matrix does not go with a distance"));
}

}  // namespace
}  // namespace forcelink::testing
