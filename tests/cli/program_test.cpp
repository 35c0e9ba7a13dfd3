// The commands that run a config, and what all commands have in common.
#include <filesystem>
#include <string>

#include <forcelink/job.hpp>

#include "cli/program.hpp"

namespace forcelink::testing {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

TEST_F(Program, RunWritesTheLogBesideTheConfigAndASummaryOnStderr) {
  const Outcome outcome = call("run study/sim.json --device cpu");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("20 steps of 256 particles"),
                                 HasSubstr("million particle-steps/s"), Not(HasSubstr("\r"))));
  EXPECT_THAT(read("study/log.csv"), HasSubstr("\n20,"));
}

TEST_F(Program, TheStepsFlagReplacesTheTotal) {
  ASSERT_EQ(call("run --steps 1e1 --device cpu study/sim.json").status, 0);
  EXPECT_THAT(read("study/log.csv"), AllOf(HasSubstr("\n10,"), Not(HasSubstr("\n20,"))));
}

TEST_F(Program, EvalPrintsExactlyWhatTheApiGivesAndWritesNoLog) {
  const Outcome outcome = call("eval study/sim.json --device cpu --precision double --threads 1");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_FALSE(std::filesystem::exists(folder.path() / "study/log.csv"));

  Options options;
  options.device = "cpu";
  options.precision = Precision::full;
  options.threads = 1;
  Job job(folder.path() / "study/sim.json", options);
  const Observables totals = job.simulation().observe();
  const nlohmann::json expected = {{"particles", 256},
                                   {"potential_energy", totals.potential_energy},
                                   {"virial", totals.virial},
                                   {"forces", job.simulation().forces()}};
  EXPECT_EQ(nlohmann::json::parse(outcome.out), expected);
}

TEST_F(Program, ARunThatBlowsUpExitsWithOneAndKeepsItsLog) {
  folder.write("burst.json", R"({
    "system": {"lattice": "sc", "cells": [2, 2, 2], "density": 0.01, "temperature": 1},
    "interactions": [{"force": "constant_force", "on": "all", "params": {"fx": 1e30, "fy": 0, "fz": 0}}],
    "integrator": {"kind": "nve", "dt": 1e6},
    "output": {"log": {"file": "log.csv", "every": 1}}
  })");
  expect_failure("run burst.json --device cpu --steps 1000", 1, "step");
  EXPECT_THAT(read("log.csv"), HasSubstr("\n0,0,"));
}

TEST_F(Program, ABadConfigExitsWithTwo) {
  folder.write("bad.json", R"({"sytem": {}})");
  expect_failure("eval bad.json --device cpu", 2, "bad.json: unknown key \"sytem\"");
  expect_failure("run gone.json --device cpu", 2, "gone.json: cannot read the file");
}

TEST_F(Program, BadArgumentsExitWithTwo) {
  expect_failure("", 2, "run, eval, build, list, check, new or export-ptx");
  expect_failure("rnu", 2, "rnu");
  expect_failure("run", 2, "CONFIG");
  expect_failure("build well.cu", 2, "--output");
  expect_failure("run study/sim.json --device abacus", 2, "abacus");
  const std::string run = "run study/sim.json --device cpu ";
  for (const std::string flag : {"--steps=-1", "--steps=2.5", "--steps=nan", "--steps=ten", "--threads=0",
                                 "--precision=half", "--dispatch=direct", "--colour"}) {
    expect_failure(run + flag, 2, flag.substr(0, flag.find('=')));
  }
}

TEST_F(Program, AFailedWriteToStdoutIsAnError) {
  expect_failure("eval study/sim.json --device cpu >/dev/full", 1, "cannot write to stdout");
  expect_failure("--version >/dev/full", 1, "cannot write to stdout");
}

TEST_F(Program, EachCommandsHelpHasAnExample) {
  for (const std::string command : {"run", "eval", "build", "list", "check", "new", "export-ptx"}) {
    const Outcome outcome = call(command + " --help");
    EXPECT_EQ(outcome.status, 0);
    EXPECT_THAT(outcome.out, HasSubstr("Example:\n  forcelink " + command));
  }
  EXPECT_THAT(call("--version").out, StartsWith("forcelink "));
}

TEST_F(Program, ListNamesForcesAndEachLibraryThatFailed) {
  folder.write("one/notes.so", "not a library");
  folder.write("two/draft.so", "nor is this");
  const Outcome text = call("list --plugins one --plugins two");
  EXPECT_EQ(text.status, 0);
  EXPECT_THAT(text.out, AllOf(HasSubstr("lj(epsilon, sigma)"), HasSubstr("notes.so"), HasSubstr("draft.so")));

  const auto json = nlohmann::json::parse(call("list --json --plugins one").out);
  EXPECT_FALSE(json.at("forces").empty());
  ASSERT_EQ(json.at("failures").size(), 1);
  EXPECT_THAT(json.at("failures").at(0).at("file").get<std::string>(), HasSubstr("notes.so"));
  EXPECT_NE(json.at("failures").at(0).at("cause"), "");
}

TEST_F(Program, ABuiltPluginIsListedAndDrivesASimulation) {
  folder.write("ramp.cu", R"(#include <forcelink/plugin.hpp>
struct Ramp {
  forcelink::real slope = 0.5;
  template <class T> __device__ T energy(T r) const { return slope * r; }
};
FORCELINK_PAIR_POTENTIAL(ramp, Ramp, slope);
)");
  const Outcome built = call("build ramp.cu -o made/here");
  ASSERT_EQ(built.status, 0) << built.err;
  EXPECT_THAT(built.err, HasSubstr("ramp.so"));
  EXPECT_THAT(call("list --plugins made/here").out, HasSubstr("ramp(slope = 0.5)"));

  folder.write("ramp.json", R"({
    "system": {"lattice": "sc", "cells": [4, 4, 4], "density": 1},
    "interactions": [{"force": "ramp", "between": ["all", "all"], "cutoff": 1.2}]
  })");
  const Outcome outcome = call("eval --plugins made/here ramp.json --device cpu");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  // 192 pairs at distance 1, to single precision.
  EXPECT_NEAR(nlohmann::json::parse(outcome.out).at("potential_energy").get<double>(), 96, 1e-4);
}

TEST_F(Program, ACompilerErrorExitsWithTwoAndGivesTheLine) {
  folder.write("broken.cu", "\nthis is not C++;\n");
  const Outcome outcome = call("build broken.cu -o made");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, ContainsRegex("broken.cu[:(]2"));  // nvcc puts the line in brackets
}

}  // namespace
}  // namespace forcelink::testing
