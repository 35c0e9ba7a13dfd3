// The commands for a force's author.
#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include <forcelink/plugins.hpp>

#include "cli/program.hpp"

namespace forcelink::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::StartsWith;

TEST_F(Program, BuildTakesConstantsAndListShowsFamiliesAndTypes) {
  folder.write("steps.cu", R"(#include <forcelink/plugin.hpp>
using forcelink::real;
struct Steps {
  real height = ON ? COUNT / 2 + 1 / WIDTH : 0;
  template <class T> __device__ T energy(T r) const { return height * r; }
};
FORCELINK_PAIR_POTENTIAL(steps, Steps, height);
__device__ real add(real r, const real* p) { return p[0] + r; }
__device__ real mult(real r, const real* p) { return p[0] * r; }
FORCELINK_PAIR_FAMILY(models, 1, add, mult);
)");
  const Outcome built = call("build -D COUNT=-7 -DWIDTH=2.0 -D ON=true steps.cu -o made");
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_THAT(call("list --plugins made").out,
              AllOf(HasSubstr("steps(height = -2.5)"), HasSubstr("models(p: array)  [pair; model 0: add"),
                    HasSubstr("model 1: mult"),
                    HasSubstr("table(optional file: file, optional keyword: text, optional r: array,")));
  EXPECT_THAT(call("list --json --plugins made").out,
              AllOf(HasSubstr(R"("model": "mult")"), HasSubstr(R"("type": "array")")));
  EXPECT_THAT(call("list --device cpu --plugins made").out,
              ContainsRegex("models +mult +0x[0-9a-f]{16} .*steps"));
}

TEST_F(Program, BuildRefusesADefinitionThatIsNotANumberOrBoolean) {
  for (const std::string definition :
       {"N", "N=", "N=two", "N=1+1", "N=1e999", "N=nan", "N=9223372036854775808"}) {
    expect_failure("build well.cu -o made -D " + definition, 2, "-D: expected NAME=VALUE");
  }
  expect_failure("build well.cu -o made -D N=1 -D N=2", 2, "given twice");
}

TEST_F(Program, ListShowsADevicesDispatchTableAsJson) {
  const Outcome outcome = call("list --device cpu --precision double --json");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto json = nlohmann::json::parse(outcome.out);
  EXPECT_THAT(json.at("device").get<std::string>(), HasSubstr("cpu"));
  ASSERT_FALSE(json.at("entries").empty());
  for (const auto& entry : json.at("entries")) {
    EXPECT_NE(std::stoull(entry.at("address").get<std::string>(), nullptr, 16), 0) << entry;
  }
  expect_failure("list --device abacus", 2, "abacus");
  expect_failure("list --precision double", 2, "--device");
}

TEST_F(Program, CheckPassesRightForces) {
  const Outcome outcome = call("check study/sim.json --device cpu");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  EXPECT_THAT(outcome.out, AllOf(StartsWith("interactions[0]: \"lj\""), HasSubstr("interactions[1]: "),
                                 HasSubstr(" 0 failed")));
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "study/log.csv"));
}

TEST_F(Program, CheckFailsAWrongSignOrFactorAndStillDraws) {
  const std::vector<std::pair<std::string, int>> cases = {{"-2*r", 0}, {"2*r", 1}, {"-4*r", 1}, {"-r", 1}};
  for (const auto& [force, status] : cases) {
    write_pair_config("both.json",
                      R"("energy_formula": "r^2", "shift": true, "force_formula": ")" + force + '"');
    std::filesystem::remove(folder.path() / "both.svg");
    const Outcome outcome = call("check both.json --device cpu --plot both.svg");
    EXPECT_EQ(outcome.status, status) << force << '\n' << outcome.out << outcome.err;
    EXPECT_EQ(outcome.out.find("FAILED   derivative") != std::string::npos, status == 1) << outcome.out;
    EXPECT_THAT(read("both.svg"), HasSubstr("<svg"));
  }
}

TEST_F(Program, CheckRefusesAPlotThatItCannotOrShouldNotWrite) {
  expect_failure("check study/sim.json --plot study/sim.json", 2, "must end in .svg");
  const Outcome outcome = call("check study/sim.json --device cpu --plot nowhere/plot.svg");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("plot.svg: cannot write"));
}

TEST_F(Program, ExportPtxWritesAKernelAndItsPrototype) {
  if (!list_plugins().forces.at(0).has_gpu_code) GTEST_SKIP() << "this build is CPU-only";
  const Outcome outcome = call("export-ptx study/sim.json -o lj.v1");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(read("lj.v1.ptx"), HasSubstr(".entry forcelink_evaluate"));
  EXPECT_THAT(read("lj.v1.cu"), HasSubstr("forcelink_evaluate(float* energy"));
  ASSERT_EQ(call("export-ptx study/sim.json --interaction 0 --precision double -o lj.v1").status, 0);
  EXPECT_THAT(read("lj.v1.cu"), HasSubstr("forcelink_evaluate(double* energy"));
}

TEST_F(Program, ExportPtxRefusesAFieldAMissingEntryAndToReplaceASource) {
  expect_failure("export-ptx study/sim.json --interaction 1 -o out", 2, "forcelink: ");
  expect_failure("export-ptx study/sim.json --interaction 2 -o out", 2, "interaction");
  expect_failure("export-ptx study/sim.json --interaction=-1 -o out", 2, "--interaction");
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "out.ptx"));
  folder.write("well.cu", "// mine\n");
  expect_failure("export-ptx study/sim.json -o well", 2, "well.cu exists");
  EXPECT_EQ(read("well.cu"), "// mine\n");
}

class NewPlugin : public Program {
 protected:
  void SetUp() override {
    const Outcome outcome = call("new 'my work/soft/'");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr("cd 'my work/soft'\n"), HasSubstr("forcelink run sim.json")));
  }

  void expect_it_runs() const {
    const Outcome outcome = call("run 'my work/soft/sim.json' --device cpu --steps 100");
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(read("my work/soft/log.csv"), HasSubstr("\n100,"));
  }

  /// The config works as it is, and also once it is edited as its comment says.
  void expect_the_built_plugin_runs() const {
    const double from_source = energy("'my work/soft/sim.json'");
    std::string config = read("my work/soft/sim.json");
    config.erase(config.find(R"(// "plugins")"), 3);
    config.insert(config.find(R"("source":)"), "// ");
    folder.write("my work/soft/sim.json", config);
    EXPECT_NEAR(energy("'my work/soft/sim.json'"), from_source,
                1e-8);  // rounding, in a sum of some thousands
    expect_it_runs();
  }
};

TEST_F(NewPlugin, RunsFromSourceAndPassesTheCheck) {
  expect_it_runs();
  const Outcome outcome = call("check 'my work/soft/sim.json' --device cpu");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(NewPlugin, RunsAfterBuild) {
  const Outcome outcome = call("build 'my work/soft/soft.cu' -o 'my work/soft/plugins'");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  expect_the_built_plugin_runs();
}

TEST_F(NewPlugin, RunsAfterCMake) {
  const Outcome outcome = shell("cd 'my work/soft' && cmake -B build && cmake --build build");
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  expect_the_built_plugin_runs();
}

TEST_F(Program, NewRefusesAnExistingFolderAndNamesThatWouldClash) {
  expect_failure("new study", 2, "exists already");
  EXPECT_EQ(read("study/sim.json"), liquid);
  for (const std::string name : {"my-force", "2body", "a.b", "..", "''"}) {
    expect_failure("new " + name, 2, "letters, digits and underscores");
  }
  expect_failure("new double", 2, "C++ keyword");
  expect_failure("new all", 2, "CMake reserves");
  expect_failure("new lj", 2, "installed force");
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "lj"));
}

}  // namespace
}  // namespace forcelink::testing
