// Each way to give a force in a config, the table files among them, and the C API that takes the same
// entries.
#include <array>
#include <cmath>
#include <string>
#include <thread>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <forcelink/c_api.h>
#include <forcelink/forcelink.hpp>

#include "support/files.hpp"

namespace forcelink {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

constexpr double law_rounding = 1e-10;

constexpr const char* two_apart = R"(Two particles at distance 2

2 atoms
2 atom types
0 20 xlo xhi
0 20 ylo yhi
0 10 zlo zhi

Masses

1 1
2 3

Atoms # charge

10 1 0.5 4 5 5
20 2 -1 6 5 5
)";

constexpr const char* config = R"({
  "system": {"file": "two.data"},
  "integrator": {"kind": "nve", "dt": 0.01},
  "steps": 10,
  "output": {"log": {"file": "log.csv", "every": 5}}
})";

std::string pair_entry(const std::string& members) {
  return R"({"between": [1, 2], "cutoff": 3, )" + members + '}';
}

class Entry : public ::testing::Test {
 protected:
  Entry() { folder.write("two.data", two_apart); }

  [[nodiscard]] Job with(const std::string& entry) const {
    Job job(ConfigText{config, folder.path()}, {.device = "cpu", .precision = Precision::full, .threads = 1});
    job.add_interaction(entry);
    return job;
  }

  /// A positive force repels.
  void expect_law(const std::string& members, double energy, double force) const {
    Job job = with(pair_entry(members));
    EXPECT_NEAR(job.simulation().observe().potential_energy, energy, law_rounding) << members;
    EXPECT_NEAR(job.simulation().forces()[1][0], force, law_rounding) << members;
  }

  void expect_refused(const std::string& members, const std::string& message) const {
    EXPECT_THAT([&] { return with(pair_entry(members)); }, ThrowsMessage<InputError>(HasSubstr(message)));
  }

  testing::TemporaryFolder folder;
};

TEST_F(Entry, TakesEitherFormulaOrBoth) {
  expect_law(R"("energy_formula": "a/r", "params": {"a": 6})", 3, 1.5);
  expect_law(R"("force_formula": "-25*r")", 0, -50);
  expect_law(R"("energy_formula": "r", "force_formula": "7")", 2, 7);
  expect_refused(R"("energy_formula": "r +* 2")", "entry: energy_formula: ");
}

TEST_F(Entry, ConstantsKeepTheTypeThatTheyAreWrittenIn) {
  folder.write("laws/ramp.cu", R"(#include <forcelink/plugin.hpp>
struct Ramp {
  template <class T> __device__ T energy(T r) const { return (ON ? COUNT / 2 + 1 / WIDTH : 0) * r; }
};
FORCELINK_PAIR_POTENTIAL(ramp, Ramp);
)");
  expect_law(R"("source": "laws/ramp.cu", "constants": {"COUNT": -7, "WIDTH": 2.0, "ON": true})", -5, 2.5);
}

TEST_F(Entry, PicksAModelByNameOrIndex) {
  folder.write("models.cu", R"(#include <forcelink/plugin.hpp>
using forcelink::real;
__device__ real add(real r, const real* p) { return p[0] + p[1] + r; }
__device__ real mult(real r, const real* p) { return p[0] * p[1] * r; }
FORCELINK_PAIR_FAMILY(models, 2, add, mult);
)");
  const std::string family = R"("source": "models.cu", "force": "models", "params": {"p": [3, 4]}, )";
  expect_law(family + R"("model": "add")", 0, 9);
  expect_law(family + R"("model": 1)", 0, 24);
}

TEST_F(Entry, AFieldTakesASourceOrAFormula) {
  folder.write("slope.cu", R"(#include <forcelink/plugin.hpp>
struct Slope {
  template <class T> __device__ T energy(forcelink::Vec3<T> position) const { return G * position.z; }
};
FORCELINK_FIELD(slope, Slope);
)");
  EXPECT_NEAR(with(R"({"on": 1, "source": "slope.cu", "constants": {"G": 9.5}})").simulation().forces()[0][2],
              -9.5, law_rounding);
  EXPECT_EQ(with(R"({"on": 1, "energy_formula": "9.5*z"})").simulation().forces()[0][2], -9.5);
  EXPECT_THAT([&] { return with(R"({"on": 1, "force_formula": "1"})"); },
              ThrowsMessage<InputError>(HasSubstr("a field's force has 3 components, not 1")));
}

TEST_F(Entry, RefusesRoutesThatAreMixedOrMissing) {
  expect_refused(R"("shift": true)", "entry: no force is given");
  expect_refused(R"("model": 1)", "entry: no force is given");
  expect_refused(R"("force": "lj", "energy_formula": "r")", "force: does not go with a formula");
  expect_refused(R"("source": "a.cu", "force_formula": "r")", "source: does not go with a formula");
  expect_refused(R"("constants": {}, "force_formula": "r")", "constants: does not go with a formula");
  expect_refused(R"("force": "lj", "constants": {"N": 1})", R"(constants: goes with "source")");
}

TEST_F(Entry, RefusesValuesOfTheWrongType) {
  expect_refused(R"("energy_formula": "", "force_formula": "r")", "energy_formula: expected a formula");
  expect_refused(R"("force": "f", "model": -1)", "model: expected a whole number");
  expect_refused(R"("force": "f", "model": true)", "model: expected a model's name or index");
  expect_refused(R"("source": "")", "source: expected a path");
  expect_refused(R"("source": "a.cu", "constants": {"N": "1"})",
                 "constants.N: expected a number, true or false");
  expect_refused(R"("source": "a.cu", "constants": {"N": 9223372036854775808})",
                 "constants.N: expected a signed");
  expect_refused(R"("force": "f", "params": {"p": [1, [2]]})", "params.p[1]: expected a number");
  expect_refused(R"("force": "spring", "params": {"k": "2", "r0": 1})", "entry: params");
}

/// Each good table has a row at r = 2 with the energy 0.5 and the force -1.5, on a straight line.
class TableFile : public Entry {
 protected:
  [[nodiscard]] std::string table(const std::string& name, const std::string& text,
                                  const std::string& keyword = "") const {
    folder.write(name, text);
    return R"("force": "table", "params": {"file": ")" + name + R"(", "keyword": ")" + keyword + "\"}";
  }

  static constexpr const char* rows = "\n\n1 1 -1 -1.5\n2 2 0.5 -1.5\n3 3 2 -1.5\n";
};

TEST_F(TableFile, ReadsCsvAsPeopleAndProgramsWriteIt) {
  for (const std::string text : {
           "1,-1,-1.5\n2,0.5,-1.5\n3,2,-1.5",
           "\xEF\xBB\xBF\"r\",\"energy\",\"force\"\r\n\"1\",\"-1\",\"-1.5\"\r\n3,2,-1.5\r\n",
           "1,-1,-1.5\r\n2, +0.5, -1.5\r\n\r\n3,2,-1.5,\r\n,,\r\n",
           "A ramp\n# remark\nForce (eps/sigma),R [sigma],U(r)\n-1.5,1,-1\n-1.5,2,0.5 # here\n-1.5,3,2\n",
           "# r,force,energy\n1,-1.5,-1\n2,-1.5,0.5\n3,-1.5,2\n",
           ",r,energy,force\n0,1,-1,-1.5\n1,2,0.5,-1.5\n2,3,2,-1.5\n",
           "r;energy;force\r1;-1;-1,5\r2;0,5;-1,5\r3;2;-1,5\r",
           "1,-1,\"-1,5\"\n2,\"0,5\",\"-1,5\"\n3,2,\"-1,5\"\n",
           "1\t-1\t-0.15D+01\n2\t5.0d-1\t-1.5\n3\t2\t-15E-1\n",
           "  1  -1  -1.5\n  2  0.5  -1.5\n  3  2  -1.5\n",
       }) {
    SCOPED_TRACE(text);
    expect_law(table("ramp.CSV", text), 0.5, -1.5);
  }
}

TEST_F(TableFile, RefusesCsvWithTheLineAndCause) {
  const auto refused = [&](const std::string& text, const std::string& message) {
    expect_refused(table("t.csv", text), message);
  };
  refused("", "t.csv:1: found no row");
  refused("r,energy,force\n1,2,3\n", "t.csv:2: a table needs at least 2 rows");
  refused("1,0,0\n3,0,0\n3,0,0\n", "t.csv:3: r must increase");
  refused("0,inf,inf\n1,0,0\n3,0,0\n", "t.csv:1: the energy must be a finite number");
  refused("#N/A,1,1\n1,0,0\n3,0,0\n", "t.csv:1: r must be a finite number");
  refused("r,energy,dU/dr\n1,0,0\n3,0,0\n", "t.csv:1: the header");
  refused("1,0\n3,0\n", "t.csv:1: expected 3 columns, found 2");
  refused("1,5,2,5,3,5\n3,0,0,0,0,0\n", "Decimal commas need semicolons");
  refused("1.5;1,250;0\n3;0;0\n", "may group thousands");
  refused("# x,force,energy\n1,0,0\n3,0,0\n", "t.csv:1: the header");
  refused("r energy dU/dr\n1,0,0\n3,0,0\n", "t.csv:1: the header");
  expect_refused(table("t.csv", "1,0,0\n3,0,0\n", "LJ"), "a CSV has no sections");
}

TEST_F(TableFile, PicksALammpsSectionByKeyword) {
  const std::string two =
      std::string("# remark\nBITS\nN 2 BITMAP 1 3\n\n1 3 0 0\n2 1 0 0\n\nRAMP more words\nFPRIME 0 0 N 3") +
      rows;
  expect_law(table("t.table", two, "RAMP"), 0.5, -1.5);
  expect_law(table("t.table", std::string("ONLY\r\nN 3\r") + rows), 0.5, -1.5);
  expect_refused(table("t.table", std::string("A\nN 3") + rows + "B\nN 3" + rows),
                 "a keyword must pick one of A, B");
  expect_refused(table("t.table", two, "LJ"), R"(there is no section "LJ")");
  expect_refused(table("t.table", two, "BITS"), "t.table:3: BITMAP tables are not supported");
}

TEST_F(TableFile, RAndRsqReplaceTheListedDistances) {
  expect_law(table("t.table", "A\nN 3 R 1 3\n\n1 1 -1 -1.5\n2 2.1 0.5 -1.5\n3 3 2 -1.5\n"), 0.5, -1.5);
  // The squares are 0, 4, 8, 12 and 16.
  expect_law(table("t.table",
                   "A\nN 5 RSQ 0 4\n\n1 0 -2.5 -1.5\n2 1 0.5 -1.5\n3 2 1.74264 -1.5\n4 3 2.69615 -1.5\n5 4 "
                   "3.5 -1.5\n"),
             0.5, -1.5);
}

TEST_F(TableFile, RefusesALammpsTableThatContradictsItself) {
  const auto refused = [&](const std::string& parameters, const std::string& message) {
    expect_refused(table("t.table", "A\n" + parameters + rows), message);
  };
  refused("N 4", "ends after 3 of its 4 rows");
  refused("N 2", "t.table:6: the section \"A\" has more rows");
  refused("N 1", "t.table:2: N must be at least 2");
  refused("R 1 3", "t.table:2: expected N");
  refused("N 3 R 1", "R needs two numbers");
  refused("N 3 RSQ 3 1", "the smaller first");
  refused("N 3 DEGREES", R"(unknown parameter "DEGREES")");
}

class CApi : public Entry {
 protected:
  void SetUp() override {
    const std::string file = folder.write("sim.json", config).string();
    ASSERT_EQ(forcelink_create_from_file(file.c_str(), "cpu", "double", "", &handle), FORCELINK_OK)
        << forcelink_last_error();
  }
  void TearDown() override { forcelink_destroy(handle); }

  [[nodiscard]] double scalar(const char* name) const {
    double value = NAN;
    EXPECT_EQ(forcelink_get_scalar(handle, name, &value), FORCELINK_OK) << forcelink_last_error();
    return value;
  }

  [[nodiscard]] std::vector<double> array(const char* name, std::int64_t length) const {
    std::vector<double> values(length);
    EXPECT_EQ(forcelink_get_array(handle, name, values.data(), length), FORCELINK_OK)
        << forcelink_last_error();
    return values;
  }

  static void expect_bad(int status, const std::string& message) {
    EXPECT_EQ(status, FORCELINK_BAD_INPUT) << message;
    EXPECT_THAT(forcelink_last_error(), HasSubstr(message));
  }

  forcelink_handle handle = nullptr;
  std::array<double, 6> six = {1, 0, 0, 0, 2, 0};
};

TEST_F(CApi, ReadsAndWritesTheState) {
  std::int64_t count = 0;
  EXPECT_EQ(forcelink_particle_count(handle, &count), FORCELINK_OK);
  EXPECT_EQ(count, 2);
  EXPECT_THAT(array("ids", 2), ElementsAre(10, 20));
  EXPECT_THAT(array("types", 2), ElementsAre(0, 1));
  EXPECT_THAT(array("masses", 2), ElementsAre(1, 3));
  EXPECT_THAT(array("charges", 2), ElementsAre(0.5, -1));
  EXPECT_THAT(array("box", 12), ElementsAre(0, 0, 0, 20, 0, 0, 0, 20, 0, 0, 0, 10));
  ASSERT_EQ(forcelink_set_array(handle, "velocities", six.data(), 6), FORCELINK_OK);
  EXPECT_NEAR(scalar("kinetic_energy"), 6.5, law_rounding);
  ASSERT_EQ(forcelink_simulate(handle, 100), FORCELINK_OK);
  EXPECT_EQ(scalar("step"), 100);
  EXPECT_THAT(array("positions", 6), Pointwise(DoubleNear(law_rounding), {5, 5, 5, 6, 7, 5}));
}

TEST_F(CApi, AddsAndReplacesForcesAndKeepsMessages) {
  ASSERT_EQ(forcelink_add_interaction(handle, pair_entry(R"("force_formula": "3")").c_str()), FORCELINK_OK);
  EXPECT_THAT(array("virial", 6), Pointwise(DoubleNear(law_rounding), {6, 0, 0, 0, 0, 0}));
  EXPECT_THAT(forcelink_messages(handle), ::testing::ContainsRegex("device: cpu.*\nwarning: "));
  ASSERT_EQ(forcelink_set_force(handle, 0, R"({"force": "spring", "params": {"k": 4, "r0": 1}})"),
            FORCELINK_OK);
  expect_bad(forcelink_set_force(handle, 0, R"({"force_formula": "1", "cutoff": 1})"), "entry: cutoff: ");
  expect_bad(forcelink_set_force(handle, 1, R"({"force_formula": "1"})"), "interaction");
  expect_bad(forcelink_add_interaction(handle, "{"), "entry:1: parse error");
  EXPECT_THAT(array("forces", 6), Pointwise(DoubleNear(law_rounding), {4, 0, 0, -4, 0, 0}));
}

TEST_F(CApi, RunsTheConfigAndWritesItsLog) {
  ASSERT_EQ(forcelink_run(handle), FORCELINK_OK);
  EXPECT_NEAR(scalar("time"), 0.1, law_rounding);
  EXPECT_THAT(testing::read_file(folder.path() / "log.csv"), HasSubstr("\n10,"));
}

TEST_F(CApi, RefusesBadArguments) {
  forcelink_handle other = handle;
  expect_bad(forcelink_create_from_text("{}", "", "cpu", "", "", &other), R"(config: the key "system")");
  EXPECT_EQ(other, nullptr);
  expect_bad(forcelink_create_from_text(config, "", "cpu", "half", "", &other), "precision: ");
  expect_bad(forcelink_create_from_text(config, "", "cpu", "", "direct", &other), "dispatch: ");
  expect_bad(forcelink_simulate(handle, -1), "steps: -1 is negative");
  expect_bad(forcelink_get_scalar(handle, "presure", six.data()), R"(the nearest is "pressure")");
  expect_bad(forcelink_get_array(handle, "forces", six.data(), 5), "has 6 numbers, not 5");
  expect_bad(forcelink_set_array(handle, "positions", six.data(), 3), "has 6 numbers, not 3");
  expect_bad(forcelink_set_array(handle, "forces", six.data(), 6), "can only be read");
  EXPECT_THAT(six, ElementsAre(1, 0, 0, 0, 2, 0));
}

TEST_F(CApi, RefusesNullArguments) {
  forcelink_handle other = nullptr;
  expect_bad(forcelink_create_from_file(nullptr, "", "", "", &other), "file: is null");
  expect_bad(forcelink_create_from_file("a", "", "", "", nullptr), "handle: is null");
  expect_bad(forcelink_create_from_text(config, "", nullptr, "", "", &other), "device: is null");
  expect_bad(forcelink_run(nullptr), "handle: is null");
  expect_bad(forcelink_add_interaction(handle, nullptr), "entry: is null");
  expect_bad(forcelink_particle_count(handle, nullptr), "count: is null");
  expect_bad(forcelink_get_scalar(handle, nullptr, six.data()), "name: is null");
  expect_bad(forcelink_get_array(handle, "forces", nullptr, 6), "values: is null");
  EXPECT_EQ(forcelink_messages(nullptr), nullptr);
  forcelink_destroy(nullptr);
}

TEST_F(CApi, AFailedSimulationHasAnotherStatusAndEachThreadItsOwnError) {
  ASSERT_EQ(forcelink_add_interaction(handle, pair_entry(R"j("energy_formula": "sqrt(1 - r)")j").c_str()),
            FORCELINK_OK);
  EXPECT_EQ(forcelink_simulate(handle, 5), FORCELINK_FAILED);
  std::thread([] { EXPECT_STREQ(forcelink_last_error(), ""); }).join();
  EXPECT_STRNE(forcelink_last_error(), "");
  EXPECT_EQ(scalar("step"), 0);
}

}  // namespace
}  // namespace forcelink
