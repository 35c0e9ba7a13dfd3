// Every way to bring a force, against closed forms.

#include <cstdlib>
#include <thread>

#include <fmt/format.h>

#include "support/all_pairs.hpp"
#include "support/files.hpp"
#include "support/laws.hpp"

namespace forcelink::testing {
namespace {

namespace fs = std::filesystem;
using std::cos, std::exp, std::pow;
using ::testing::AllOf;
using ::testing::HasSubstr;

class Routes : public LawTest {};
INSTANTIATE_TEST_SUITE_P(On, Routes, ::testing::ValuesIn(targets), ::testing::PrintToStringParamName());

const fs::path taps = examples / "source" / "taps.cu";

/// An empty cache, for as long as this lives.
class FreshCache {
 public:
  FreshCache() { setenv("FORCELINK_CACHE", folder_.path().c_str(), 1); }
  FreshCache(const FreshCache&) = delete;
  ~FreshCache() { setenv("FORCELINK_CACHE", previous_.c_str(), 1); }

  [[nodiscard]] std::vector<fs::path> entries() const { return {fs::directory_iterator(folder_.path()), {}}; }

 private:
  std::string previous_ = std::getenv("FORCELINK_CACHE") != nullptr ? std::getenv("FORCELINK_CACHE") : "";
  TemporaryFolder folder_;
};

double morse(double r) { return exp(-4 * (r - 1)) - 2 * exp(-2 * (r - 1)); }

/// Of `morse`, from 0.5 to 2.5, in steps that grow.
std::string morse_table() {
  std::string text = "r,energy,force\n";
  for (int k = 0; k <= 1000; ++k) {
    const double r = k == 1000 ? 2.5 : 0.5 * pow(5, k / 1000.0);
    text += fmt::format("{},{},{}\n", r, morse(r), 4 * (exp(-4 * (r - 1)) - exp(-2 * (r - 1))));
  }
  return text;
}

TEST_P(Routes, AFamilysMembersArePickedByNameOrIndex) {
  expect_right(
      {{Member{"models", "add"}, {{"p", {2, 3}}}, nullptr, [](double r) { return 2 + 3 * r; }},
       {Member{"models", 1U}, {{"p", {2, 3}}}, nullptr, [](double r) { return 2 * (1 - r) * (3 - r); }},
       {Member{"models", 0U}, {{"p", {-1, 7}}}, nullptr, [](double r) { return -1 + 7 * r; }}});
}

TEST_P(Routes, TwoSubclassesServeTwoPairsOfTypes) {
  expect_right({{"flat", {{"height", 3}}, [](double r) { return 1.5 * pow(1 - r, 2); }},
                {"polynomial",
                 {{"coefficients", {5, 0, 2}}},
                 nullptr,
                 [](double r) { return (1 - r) * (5 * r * r + 2); }},
                {"polynomial", {{"coefficients", {4.0}}}, nullptr, [](double r) { return (1 - r) * 4; }}});
}

TEST_P(Routes, AnObjectIsConstructedWhereItRunsAndDestroyed) {
  Simulation physics = simulation(two_particles(1));
  physics.add_interaction("all", "all", "owner", 2, {{"values", {1, 2, 4}}});
  EXPECT_NEAR(physics.forces()[1][0], 7, 7 * rounding());
  physics.set_force(0, "owner", {{"values", {5, 5}}});
  EXPECT_NEAR(physics.forces()[1][0], 10, 10 * rounding());
  EXPECT_EQ(physics.observe().potential_energy, 1) << "objects alive";
}

TEST_P(Routes, FormulasGiveEnergiesAndForces) {
  expect_right({{Formula{"4*e*((s/r)^12 - (s/r)^6)"},
                 {{"e", 1.5}, {"s", 0.9}},
                 [](double r) { return 6 * (pow(0.9 / r, 12) - pow(0.9 / r, 6)); }},
                {Formula{"4*e*((s/r)^12 - (s/r)^6)"},
                 {{"e", 1}, {"s", 1.1}},
                 [](double r) { return 4 * (pow(1.1 / r, 12) - pow(1.1 / r, 6)); }},
                {Formula{"x = r - 1; x < 0 ? sqrt(-x) : erfc(x) + max(x, 0.5)^2.5*cos(r)"},
                 {},
                 [](double r) {
                   return r < 1 ? std::sqrt(1 - r)
                                : std::erfc(r - 1) + pow(std::max(r - 1, 0.5), 2.5) * cos(r);
                 }},
                {Formula{"", "-25*r"}, {}, nullptr, [](double r) { return -25 * r; }},
                {Formula{"r", "cutoff"}, {}, [](double r) { return r; }, [](double /*r*/) { return 2.5; }}});
}

// The pairs of all these types are evaluated together.
TEST_P(Routes, AFormulaTakesWholeAndOtherExponentsAsParameters) {
  std::vector<Case> cases;
  for (const double n : {-64.0, -63.0, -2.5, -1.0, 0.0, 1.0, 2.5, 12.0, 63.0, 64.0}) {
    const double origin = n == std::trunc(n) ? 20 : -20;  // only a whole power may have a negative base
    const auto base = [=](double r) { return (r - origin) / 20; };
    cases.push_back({Formula{"((r - origin)/20)^n"},
                     {{"origin", origin}, {"n", n}},
                     [=](double r) { return pow(base(r), n); },
                     [=](double r) { return -n / 20 * pow(base(r), n - 1); }});
  }
  expect_right(cases);
}

TEST_P(Routes, AFormulaMatchesAllPairsWithChargesAndAShift) {
  const System system = random_gas(box_of({}, {8, 8, 8}), 300, 2);
  Simulation physics = simulation(system);
  physics.add_interaction("1", "all", Formula{"k*qi*qj*(3 - r)^2"}, 2, {{"k", 0.5}}, Shift::yes);
  const auto law = [&](std::size_t i, std::size_t j, double r) {
    const double k = system.types[i] + system.types[j] < 2 ? system.charges[i] * system.charges[j] : 0;
    return EnergyAndForce{spring(k, 3, r).energy - k / 2, spring(k, 3, r).force};
  };
  expect_matches(physics, all_pairs(system, 2, law), rounding());
}

TEST_P(Routes, AFormulaReadsVelocityNoiseAndTimeAsAPluginDoes) {
  const auto forces_after_a_while = [](const ForceChoice& first, const Parameters& params,
                                       const ForceChoice& second) {
    Simulation physics = simulation(make_lattice({"fcc", {4, 4, 4}, 3, 1}));
    physics.add_interaction("all", "all", first, 1, params);
    physics.add_interaction("all", "all", second, 1);
    physics.set_integrator(Nve{0.01});
    physics.simulate(3);
    return physics.forces()[17][0];
  };
  const Parameters params = {{"a", 25}, {"gamma", 4.5}, {"temperature", 1}};
  const Formula dpd{"", "w = 1 - r; w*(a - gamma*w*dv + sqrt(2*gamma*temperature/dt)*rnd)"};
  EXPECT_NEAR(forces_after_a_while(dpd, params, Formula{"", "t"}),
              forces_after_a_while("dpd", params, "elapsed"), 100 * rounding());
}

TEST_P(Routes, AFormulaChangesBetweenSteps) {
  const FreshCache cache;
  Simulation physics = simulation(two_particles(1));
  physics.add_interaction("all", "all", Formula{"", "2"}, 4);
  physics.set_integrator(Nve{0.125});
  physics.simulate(4);
  const std::size_t compiled = cache.entries().size();
  physics.set_force(0, Formula{"-k*r"}, {{"k", -1}});
  physics.simulate(4);
  EXPECT_NEAR(physics.state().positions[1][0], 1 + 0.25 + 0.5 - 0.125, rounding());
  if (!on_gpu() || GetParam().dispatch == Dispatch::table) {
    EXPECT_EQ(cache.entries().size(), compiled) << "nothing should have been compiled";
  }
}

TEST_P(Routes, ASourceTakesItsConstantsFromTheCaller) {
  const auto series = [](const std::vector<double>& w) {
    return [=](double r) {
      double sum = 0;
      for (std::size_t k = 0; k < w.size(); ++k)
        sum += w[k] * (1 + cos(static_cast<double>(2 * k + 1) * M_PI * r));
      return sum;
    };
  };
  expect_right({{Source{taps, "taps", {{"TAPS", 3}}}, {{"w", {6, 0.5, 0.25}}}, series({6, 0.5, 0.25})},
                {Source{taps, "", {{"TAPS", 1}}}, {{"w", {2.0}}}, series({2})}},
               mixed() ? 1e-4 : 1e-9);  // a cosine of 35 has lost five bits
}

TEST_P(Routes, TablesAndArraysAreParameters) {
  const TemporaryFolder folder;
  const std::string file = folder.write("morse.csv", morse_table());
  expect_right(
      {{"table", {{"file", file}}, morse},
       {"mixture", {{"shape", file}, {"weights", {1, 3}}}, [](double r) { return 9 * morse(r) + r / 2; }}},
      std::max(rounding(), 1e-8));
}

TEST_P(Routes, APairInsideATablesFirstRowStopsTheRun) {
  const TemporaryFolder folder;
  Simulation physics = simulation(two_particles(0.25));
  physics.add_interaction("all", "all", "table", 2.5,
                          {{"file", folder.write("morse.csv", morse_table()).string()}});
  EXPECT_THAT(message_of<SimulationError>([&] { static_cast<void>(physics.forces()); }),
              HasSubstr("at distance 0.25"));
}

std::vector<std::string> failed_tests(const InteractionReport& report) {
  std::vector<std::string> names;
  for (const Finding& finding : report.findings) {
    if (finding.verdict == Verdict::failed) names.push_back(finding.test + ": " + finding.detail);
  }
  return names;
}

TEST_P(Routes, CheckPassesEveryShippedForceOfOneVariable) {
  if (!mixed()) GTEST_SKIP() << "check tries both precisions by itself";
  System system = make_lattice({"fcc", {4, 4, 4}, 0.8, 1});
  system.charges.assign(256, 0.5);
  // The first cell of the lattice is a tetrahedron with edges of 1.21.
  system.bonds.members = {{0, 1}};
  system.angles.members = {{0, 1, 2}};
  system.dihedrals.members = {{0, 1, 2, 3}};
  const TemporaryFolder folder;
  const std::map<std::string, Parameters> params = {
      {"cosine_angle", {{"k", 1.5}}},
      {"fene", {{"k", 30}, {"r0", 1.5}}},
      {"harmonic_angle", {{"k", 50}, {"theta0", 1.9}}},
      {"periodic_dihedral", {{"k", 2}, {"n", 3}, {"phi0", 0.4}}},
      {"buckingham", {{"a", 9000}, {"rho", 0.125}, {"c", 2.2}}},
      {"constant_force", {{"fx", 1}, {"fy", 0}, {"fz", -2}}},
      {"debye", {{"prefactor", 2}, {"kappa", 1}}},
      {"dpd", {{"a", 25}, {"gamma", 4.5}, {"temperature", 1}}},
      {"gaussian", {{"epsilon", 1}, {"sigma", 0.7}}},
      {"harmonic_trap", {{"k", 3}, {"x0", 1}, {"y0", 2}, {"z0", 3}}},
      {"lj", {{"epsilon", 1}, {"sigma", 1}}},
      {"mie", {{"epsilon", 1}, {"sigma", 1}, {"n", 14.5}, {"m", 6}}},
      {"morse", {{"d0", 1}, {"alpha", 3}, {"r0", 1.1}}},
      {"spring", {{"k", 12}, {"r0", 1.1}}},
      {"table", {{"file", folder.write("morse.csv", morse_table()).string()}}},
      {"yukawa", {{"a", 7}, {"kappa", 1.3}}}};
  const std::map<std::string, Bonded> groups = {
      {"bond", Bonded::bonds}, {"angle", Bonded::angles}, {"dihedral", Bonded::dihedrals}};
  Simulation physics = simulation(system);
  physics.set_integrator(Nve{0.005});
  for (const ForceInfo& force : list_plugins().forces) {
    if (force.file.extension() != ".so") continue;  // this program's own
    if (!params.contains(force.name)) continue;     // these are checked beside their other tests
    if (force.kind == "pair") {
      physics.add_interaction("all", "all", force.name, 2.5, params.at(force.name));
    } else if (force.kind == "field") {
      physics.add_field("all", force.name, params.at(force.name));
    } else {
      physics.add_bonded(groups.at(force.kind), "all", force.name, params.at(force.name));
    }
  }
  for (const char* name : {"spring", "table"})
    physics.add_bonded(Bonded::bonds, "all", name, params.at(name));
  const CheckReport report = physics.check();
  EXPECT_EQ(report.size(), params.size() + 2);
  for (const InteractionReport& one : report)
    EXPECT_THAT(failed_tests(one), ::testing::IsEmpty()) << one.description;
}

TEST_P(Routes, CheckFailsAWrongSignAndAFactorOfTwo) {
  if (!mixed()) GTEST_SKIP() << "check tries both precisions by itself";
  Simulation physics = simulation(two_particles(1));
  for (const double factor : {1.0, -1.0, 2.0})
    physics.add_interaction("all", "all", "by_hand", 2, {{"factor", factor}});
  physics.add_interaction("all", "all", Formula{"qi/r"}, 2);
  const CheckReport report = physics.check();
  EXPECT_THAT(failed_tests(report[0]), ::testing::IsEmpty());
  EXPECT_THAT(failed_tests(report[1]),
              ::testing::ElementsAre(AllOf(HasSubstr("derivative"), HasSubstr("sign"))));
  EXPECT_THAT(failed_tests(report[2]),
              ::testing::ElementsAre(AllOf(HasSubstr("derivative"), HasSubstr("2 times"))));
  EXPECT_THAT(failed_tests(report[3]), ::testing::ElementsAre(HasSubstr("symmetry")));
}

TEST_P(Routes, CheckFailsAWrongTorqueAndADihedralThatIsNotPeriodic) {
  if (!mixed()) GTEST_SKIP() << "check tries both precisions by itself";
  System system = in_cube(10, {{0, 1, 0}, {0, 0, 0}, {1, 0, 0}, {1, 0, 1}});
  system.angles.members = {{0, 1, 2}};
  system.dihedrals.members = {{0, 1, 2, 3}};
  Simulation physics = simulation(system);
  for (const double factor : {1.0, -1.0})
    physics.add_bonded(Bonded::angles, "all", "bend_by_hand", {{"factor", factor}});
  for (const Formula& formula : {Formula{"cos(phi - 1)", "sin(phi - 1)"}, Formula{"cos(phi/2 - 1)"}})
    physics.add_bonded(Bonded::dihedrals, "all", formula);
  const CheckReport report = physics.check();
  EXPECT_THAT(failed_tests(report[0]), ::testing::IsEmpty());
  EXPECT_THAT(failed_tests(report[1]), ::testing::ElementsAre(AllOf(HasSubstr("theta"), HasSubstr("sign"))));
  EXPECT_THAT(failed_tests(report[2]), ::testing::IsEmpty());
  EXPECT_THAT(failed_tests(report[3]), ::testing::ElementsAre(HasSubstr("periodic")));
}

TEST_P(Routes, TheDispatchTableHasAnAddressForEachFunction) {
  std::map<std::string, std::uint64_t> addresses;
  for (const DispatchEntry& entry : list_dispatch_table(options()).entries)
    addresses[entry.force + "/" + entry.model] = entry.address;
  EXPECT_NE(addresses.at("models/add"), 0);
  EXPECT_NE(addresses.at("models/add"), addresses.at("models/mult"));
  EXPECT_NE(addresses.at("lj/"), addresses.at("yukawa/"));
}

std::string refusal(const ForceChoice& force, const Parameters& params = {}) {
  Simulation physics(two_particles(1), {.device = "cpu", .plugin_folders = {built_plugins()}});
  return message_of([&] { physics.add_interaction("all", "all", force, 2, params); });
}

TEST(RouteErrors, NameTheCause) {
  EXPECT_THAT(refusal("models"), HasSubstr("must be chosen: add, mult"));
  EXPECT_THAT(refusal(Member{"models", 2U}), HasSubstr("has no model 2"));
  EXPECT_THAT(refusal(Member{"lj", "add"}), HasSubstr("not a family"));
  EXPECT_THAT(refusal(Member{"models", "add"}, {{"p", {1, 2, 3}}}),
              HasSubstr("p must have 2 numbers, not 3"));
  EXPECT_THAT(refusal("polynomial", {{"coefficients", 1}}),
              HasSubstr("takes an array of numbers for \"coefficients\""));
  EXPECT_THAT(refusal("table", {{"file", "absent.csv"}}), HasSubstr("absent.csv"));
  EXPECT_THAT(refusal("table", {{"file", (examples / "table" / "soft.csv").string()}}),
              HasSubstr("past the end of the table"));
  EXPECT_THAT(refusal(Source{taps, "", {{"TAPS\n#error", 1}}}), HasSubstr("cannot be a macro"));
  EXPECT_THAT(refusal(Source{taps}), AllOf(::testing::ContainsRegex("taps\\.cu:[0-9]+"), HasSubstr("TAPS")));
}

TEST(RouteErrors, CatchWhatWouldBeSilentlyWrong) {
  const TemporaryFolder folder;
  const auto source = [&](const std::string& text, const Constants& constants = {}) {
    return Source{folder.write("f.cu", text), "", constants};
  };
  const std::string own_default =
      "#define K 3\n__device__ float f(float r) { return K; }\nFORCELINK_PAIR_FORCE(f);";
  EXPECT_THAT(refusal(source(own_default, {{"K", 10}})), HasSubstr("defines K again"));
  EXPECT_THAT(refusal(source(own_default, {{"KK", 10}})), HasSubstr("never uses the constant KK"));
  EXPECT_THAT(
      refusal(source(
          "__device__ float f(float r, const float* p) { return p[2]; }\nFORCELINK_PAIR_FAMILY(two, 2, f);")),
      HasSubstr("array-bounds"));
  EXPECT_THAT(refusal(source("struct C : forcelink::PairModel { void prepare() {} forcelink::real "
                             "force(forcelink::real r) const override { return r; } };\n"
                             "FORCELINK_PAIR_CLASS(c, C);")),
              HasSubstr("put it in Parameters"));
  EXPECT_THAT(refusal("keeps_a_pointer", {{"weights", {1, 2}}}), HasSubstr("keeps a pointer"));

  Simulation physics(two_particles(1), {.device = "cpu", .plugin_folders = {built_plugins()}});
  physics.add_interaction("all", "all", Formula{"t*r^2", "2*t*r"}, 2);
  EXPECT_THAT(failed_tests(physics.check()[0]), ::testing::ElementsAre(HasSubstr("sign")));
  EXPECT_THAT(refusal("never_filled"), HasSubstr("\"table\" never gets a value"));
}

TEST(SourceCache, IsSharedByRunsAtOnceAndFollowsContentAndSurvivesDamage) {
  const FreshCache cache;
  const TemporaryFolder folder;
  const fs::path file = folder.write(
      "f.cu",
      "#include \"k.h\"\n__device__ float f(float r) { return K * HALF; }\nFORCELINK_PAIR_FORCE(f);\n");
  const auto force = [&] {
    Simulation physics(two_particles(1), {.device = "cpu"});
    physics.add_interaction("all", "all", Source{file, "f", {{"HALF", 0.5}}}, 2);
    return physics.forces()[1][0];
  };
  folder.write("k.h", "#define K 6\n");
  std::thread rival([&] { EXPECT_NEAR(force(), 3, 1e-6); });
  EXPECT_NEAR(force(), 3, 1e-6);
  rival.join();
  ASSERT_EQ(cache.entries().size(), 1);
  const fs::path entry = cache.entries()[0];
  const auto written = fs::last_write_time(entry);
  EXPECT_NEAR(force(), 3, 1e-6);
  EXPECT_EQ(fs::last_write_time(entry), written);

  fs::resize_file(entry, 3000);
  EXPECT_NEAR(force(), 3, 1e-6);
  folder.write("k.h", "#define K 8\n");
  EXPECT_NEAR(force(), 4, 1e-6);
}

TEST(Examples, EveryConfigRuns) {
  const TemporaryFolder folder;
  for (const char* name : {"classes", "family", "formula", "source", "table"}) {
    fs::copy(examples / name, folder.path() / name);
    fs::create_directory_symlink(built_plugins(), folder.path() / name / "plugins");
    EXPECT_GT(Job(folder.path() / name / "sim.json").run(20).temperature, 0.1) << name;
  }
}

}  // namespace
}  // namespace forcelink::testing
