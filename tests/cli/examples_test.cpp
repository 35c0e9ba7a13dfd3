// The example studies, cut short. Their own comments say what a whole run gives.
#include <filesystem>

#include <fmt/format.h>

#include "cli/program.hpp"

namespace forcelink::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class Study : public Program, public ::testing::WithParamInterface<const char*> {};

TEST_P(Study, PassesItsChecksRunsAndMakesAReport) {
  std::filesystem::copy(std::filesystem::path(FORCELINK_EXAMPLES) / GetParam(), folder.path() / "example");
  const Outcome checked = call("check example/sim.json");
  EXPECT_EQ(checked.status, 0) << checked.out;
  const Outcome outcome = call("run example/sim.json --steps 200");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, Not(HasSubstr("warning")));
  EXPECT_THAT(read("example/report.html"), HasSubstr("<svg"));
}

INSTANTIATE_TEST_SUITE_P(Examples, Study,
                         ::testing::Values("active", "bond_order", "channel", "copper", "drum", "fracture",
                                           "gel", "heat_flow", "hopper", "dam_break", "dpd_micelles",
                                           "grains", "jamming", "kob_andersen", "kremer_grest", "molten_salt",
                                           "patchy", "polyelectrolyte", "rods", "silicon", "slab",
                                           "star_cluster", "umbrella", "viscosity", "water"),
                         [](const auto& example) { return example.param; });

}  // namespace
}  // namespace forcelink::testing
