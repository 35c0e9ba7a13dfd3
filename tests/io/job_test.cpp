// What a config means, and the log that its run writes.
#include <algorithm>
#include <cmath>
#include <filesystem>
#include <sstream>
#include <string>
#include <vector>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <forcelink/forcelink.hpp>

#include "support/files.hpp"

namespace forcelink {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

constexpr const char* three_in_a_row = R"(Three particles along x

3 atoms
2 atom types
0 20 xlo xhi
0 20 ylo yhi
0 20 zlo zhi

Masses

1 1
2 1

Atoms

10 1 4 5 5
20 2 6 5 5
30 1 12 5 5
)";

// Members of a config, each with its comma.
const std::string from_file = R"("system": {"file": "row.data"},)";
const std::string hot_lattice =
    R"("system": {"lattice": "fcc", "cells": [4, 4, 4], "density": 0.8, "temperature": 1.2},)";
const std::string lj =
    R"("interactions": [{"force": "lj", "between": ["A", "all"], "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}}],)";
const std::string nve = R"("integrator": {"kind": "nve", "dt": 0.004},)";

std::string interaction(const std::string& members) { return R"("interactions": [{)" + members + "}],"; }

std::string log_to(const std::string& file, int every) {
  return R"("output": {"log": {"file": ")" + file + R"(", "every": )" + std::to_string(every) + "}},";
}

class ConfigFile : public ::testing::Test {
 protected:
  ConfigFile() { folder.write("row.data", three_in_a_row); }

  [[nodiscard]] Job load_text(const std::string& text) const {
    Options options;
    options.device = "cpu";
    options.precision = Precision::full;
    options.threads = 1;
    return Job(folder.write("sim.json", text), options);
  }

  [[nodiscard]] Job load(const std::string& members) const {
    return load_text('{' + members + R"("version": 1})");
  }

  void expect_text_refused(const std::string& text, const std::string& message) const {
    EXPECT_THAT([&] { return load_text(text); }, ThrowsMessage<InputError>(HasSubstr("sim.json" + message)));
  }

  void expect_refused(const std::string& members, const std::string& message) const {
    EXPECT_THAT([&] { load(members).run(); }, ThrowsMessage<InputError>(HasSubstr("sim.json: " + message)));
  }

  /// 1 for each particle of the set and 0 for the others.
  [[nodiscard]] std::vector<double> members_of(const std::string& set) const {
    Job job = load(
        from_file + R"("sets": {"s": )" + set + "}," +
        interaction(R"("force": "constant_force", "on": "s", "params": {"fx": true, "fy": 0, "fz": 0})"));
    std::vector<double> result;
    for (const Vector& force : job.simulation().forces()) result.push_back(force[0]);
    return result;
  }

  testing::TemporaryFolder folder;
};

TEST_F(ConfigFile, APairEntryGivesSetsParametersCutoffAndShift) {
  const auto energy = [&](const std::string& more) {
    const std::string spring = R"("force": "spring", "between": [1, "2"], "params": {"k": 4, "r0": 1}, )";
    return load(from_file + interaction(spring + more)).simulation().observe().potential_energy;
  };
  constexpr double rounding = 1e-11;
  EXPECT_NEAR(energy(R"("cutoff": 3)"), 2, rounding);
  EXPECT_NEAR(energy(R"("cutoff": 3, "shift": true)"), 2 - 8, rounding);
  EXPECT_NEAR(energy(R"("cutoff": 7)"), 2 + 50, rounding);
}

TEST_F(ConfigFile, SetsGoByTypeIdOrRegion) {
  EXPECT_THAT(members_of(R"({"types": [1]})"), ElementsAre(1, 0, 1));
  EXPECT_THAT(members_of(R"({"ids": [30, 2e1]})"), ElementsAre(0, 1, 1));
  EXPECT_THAT(members_of(R"({"region": {"min": [5, 0, 0], "max": [7, 9, 9]}})"), ElementsAre(0, 1, 0));
  EXPECT_THAT(members_of(R"({"region": {"max": [7, null, null]}})"), ElementsAre(1, 1, 0));
  EXPECT_THAT(members_of(R"({"region": {"min": [7, null, 0], "max": null}})"), ElementsAre(0, 0, 1));
}

TEST_F(ConfigFile, TheSeedReachesTheLattice) {
  const auto velocities = [&](const std::string& seed) {
    return load(hot_lattice + seed).simulation().state().velocities;
  };
  EXPECT_EQ(velocities(""), velocities(R"("seed": 1,)"));
  EXPECT_NE(velocities(""), velocities(R"("seed": 18446744073709551615,)"));
}

TEST_F(ConfigFile, AllowsCommentsAByteOrderMarkAndExponentsInCounts) {
  Job job = load_text("\xEF\xBB\xBF// a remark\r\n{" + from_file + nve + R"(/* another */ "steps": 1.2e1})");
  EXPECT_EQ(job.run().step, 12);
}

TEST_F(ConfigFile, NamesUtf16AsTheCause) {
  EXPECT_THAT([&] { return load_text(std::string("\xFF\xFE{\0}\0", 6)); },
              ThrowsMessage<InputError>(HasSubstr("is in UTF-16")));
}

TEST_F(ConfigFile, AnUnknownKeyGetsItsPlaceAndTheNearestName) {
  expect_refused(from_file + R"("stpes": 1,)", R"(unknown key "stpes"; the nearest is "steps")");
  expect_refused(R"("system": {"flie": "a"},)", R"(system: unknown key "flie"; the nearest is "file")");
  expect_refused(from_file + interaction(R"("cutof": 1)"),
                 R"(interactions[0]: unknown key "cutof"; the nearest is "cutoff")");
  expect_refused(from_file + R"("sets": {"my set": {"region": {"mx": null}}},)",
                 R"(sets."my set".region: unknown key "mx"; the nearest is "max")");
  expect_refused(from_file + R"("integrator": {"knd": "nve"},)", R"(integrator: unknown key "knd")");
  expect_refused(from_file + R"("output": {"log": {"evry": 1}},)", R"(output.log: unknown key "evry")");
}

TEST_F(ConfigFile, ADuplicateKeyGetsItsPlace) {
  expect_refused(R"("interactions": [{}, [], 3, {"params": {"k": 1, "k": 2}}],)",
                 R"(interactions[3].params: duplicate key "k")");
}

TEST_F(ConfigFile, AWrongTypeOrRangeGetsItsPlaceAndCause) {
  expect_refused(from_file + R"("steps": -1,)", "steps: expected a whole number of 0 or more, found -1");
  expect_refused(from_file + R"("steps": 2.5,)", "steps: expected a whole number of 0 or more, found 2.5");
  expect_refused(from_file + R"("steps": null,)", "steps: expected a whole number of 0 or more, found null");
  expect_refused(from_file + R"("steps": 1e30,)", "steps: expected a whole number of at most");
  expect_refused(from_file + log_to("log.csv", 0), "output.log.every: expected a whole number of 1 or more");
  expect_refused(from_file + log_to("", 1), "output.log.file: expected a path");
  expect_refused(from_file + R"("plugins": "here",)",
                 R"(plugins: expected an array, found the string "here")");
  expect_refused(from_file + interaction(R"("force": "lj", "between": ["1"])"),
                 "interactions[0].between: expected an array of 2, found an array of 1");
  expect_refused(from_file + interaction(R"("force": "lj", "on": "1", "params": {"k": null})"),
                 "interactions[0].params.k: expected a number");
  expect_refused(from_file + R"("integrator": {"kind": "leapfrog", "tau": 1},)",
                 R"(integrator.kind: unknown integrator "leapfrog")");
  expect_text_refused("[]", ": expected an object");
  expect_text_refused(R"({"version": 2, "novelty": 1})", ": version: this forcelink reads version 1, not 2");
}

TEST_F(ConfigFile, RefusesKeysThatAreMissingOrDoNotGoTogether) {
  expect_refused("", R"(the key "system" is missing)");
  expect_refused(R"("system": {"file": "row.data", "lattice": "sc"},)", "system: expected exactly one of");
  expect_refused(R"("system": {"file": "row.data", "density": 1},)", "system.density: does not go with");
  expect_refused(from_file + R"("sets": {"s": {}},)", "sets.s: expected exactly one of");
  expect_refused(from_file + interaction(R"("force": "lj", "between": [1, 2], "cutoff": {"times": 2})"),
                 R"(interactions[0].cutoff: the key "attribute" is missing)");
  expect_refused(from_file + interaction(R"("force": "lj", "between": [1, 2], "from": 1)"),
                 R"(interactions[0].from: goes with "on")");
  expect_refused(from_file + interaction(R"("force": "lj", "on": 1, "cutoff": 2)"),
                 "interactions[0].cutoff: goes with");
}

TEST_F(ConfigFile, WhatTheSimulationRefusesGetsItsPlace) {
  const std::string spring = R"("force": "spring", "params": {"k": 1, "r0": 1}, )";
  expect_refused(from_file + interaction(spring + R"("between": [1, 2], "cutoff": 11000)"),
                 "interactions[0].cutoff: ");
  expect_refused(from_file + interaction(spring + R"("between": [1, 3], "cutoff": 2)"),
                 "interactions[0].between: ");
  expect_refused(from_file + interaction(R"("force": "sprung", "on": 1)"), "interactions[0].force: ");
  expect_refused(from_file + R"("sets": {"s": {"ids": [11]}},)", "sets.s.ids: ");
  expect_refused(from_file + R"("integrator": {"kind": "nve", "dt": 0},)", "integrator.dt: ");
  expect_refused(from_file + R"("skin": -1,)", "skin: ");
  expect_refused(from_file + R"("plugins": ["nowhere"],)", "plugins[0]");
  expect_refused(R"("system": {"lattice": "sc", "cells": [1e5, 1e5, 1e5], "density": 1},)", "system.cells: ");
  expect_refused(R"("system": {"file": "gone.data"},)", "system.file: ");
}

TEST_F(ConfigFile, RefusesEntriesThatCouldMeanTwoThings) {
  const auto expect_entry_refused = [&](const std::string& members, const std::string& message) {
    expect_refused(from_file + interaction(R"("force": "lj", )" + members), "interactions[0]" + message);
  };
  const std::string pair = R"("between": [1, 2], "cutoff": 3, )";
  const std::string sigmas = R"("per_type": {"1": {"sigma": 1}, "2": {"sigma": 2}})";
  expect_entry_refused(pair + R"("shift": true, "switch": 2)", R"(.switch: does not go with "shift")");
  expect_entry_refused(pair + R"("bonds": 1)", ": expected exactly one of");
  expect_entry_refused(pair + R"("wall": {})", R"(.wall: goes with "on")");
  expect_entry_refused(R"("bonds": 1, "cutoff": 3)", ".cutoff: goes with");
  expect_entry_refused(pair + sigmas, R"(: the key "mix" is missing)");
  expect_entry_refused(pair + sigmas + R"(, "mix": "geometric", "params": {"sigma": 1})",
                       R"(.per_type.1.sigma: is in "params" too)");
  expect_entry_refused(pair + R"("per_type": {"1": {"sigma": 1}, "2": {}}, "mix": "geometric")",
                       R"(.per_type.2: the key "sigma" is missing)");
  expect_entry_refused(pair + R"("per_type": {"1": {"r0": 1}}, "mix": "lorentz_berthelot")",
                       ".mix: lorentz_berthelot knows only sigma and epsilon");
  expect_entry_refused(pair + R"("params": {"sigma": {"from": 1, "too": 2}})",
                       R"(.params.sigma: unknown key "too")");
  expect_refused(from_file + R"("exclude": ["1-2", "1-5"],)", R"(exclude[1]: unknown exclusion "1-5")");
  expect_refused(from_file + R"("steps": 1, "stages": [{"steps": 1}],)",
                 R"(steps: does not go with "stages")");
}

TEST_F(ConfigFile, TypesMixByTheRuleThatIsNamed) {
  // Only the first two particles are in range: types 1 and 2, at a distance of 2.
  const auto energy = [&](const std::string& mix) {
    const std::string entry = R"("force": "lj", "between": ["all", "all"], "cutoff": 3,
        "per_type": {"1": {"epsilon": 1, "sigma": 1}, "2": {"epsilon": 9, "sigma": 2}}, "mix": )";
    return load(from_file + interaction(entry + mix)).simulation().observe().potential_energy;
  };
  const auto exact = [](double epsilon, double sigma) {
    return 4 * epsilon * (std::pow(sigma / 2, 12) - std::pow(sigma / 2, 6));
  };
  constexpr double rounding = 1e-11;
  EXPECT_NEAR(energy(R"("lorentz_berthelot")"), exact(3, 1.5), rounding);
  EXPECT_NEAR(energy(R"("geometric")"), exact(3, std::sqrt(2)), rounding);
  EXPECT_NEAR(energy(R"({"epsilon": "arithmetic", "sigma": "geometric"})"), exact(5, std::sqrt(2)), rounding);
}

TEST_F(ConfigFile, AWallActsAtTheDistanceToItsSurface) {
  // On the particle at (6, 5, 5), the energy is the distance itself.
  const auto distance = [&](const std::string& wall) {
    const std::string entry = R"("energy_formula": "r", "on": 2, "cutoff": 9, "wall": )";
    return load(from_file + interaction(entry + wall)).simulation().observe().potential_energy;
  };
  constexpr double rounding = 1e-11;
  EXPECT_NEAR(distance(R"({"plane": {"point": [0, 1, 0], "normal": [0, 3, 0]}})"), 4, rounding);
  EXPECT_NEAR(distance(R"({"sphere": {"center": [6, 5, 7], "radius": 5}})"), 3, rounding);
  EXPECT_NEAR(
      distance(R"({"cylinder": {"point": [6, 9, 0], "axis": [0, 0, 1], "radius": 3, "side": "outside"}})"), 1,
      rounding);
}

TEST_F(ConfigFile, ASyntaxErrorGetsItsLine) {
  expect_text_refused("{\n\"steps\": 1\n\"seed\": 2}", ":3: parse error");
  expect_text_refused("{\n\"skin\": 1e999\n}", ":2: number overflow");
  expect_text_refused("", ":1: parse error");
}

TEST_F(ConfigFile, SizeAndNestingHaveLimits) {
  expect_text_refused(std::string(1'000'000, '['), ": brackets nest deeper than the limit of 32");
  expect_text_refused(std::string((16 << 20) + 1, ' '), ": the file is larger than the limit of 16 MiB");
}

TEST_F(ConfigFile, ARunNeedsAnIntegratorAndSteps) {
  expect_refused(from_file + R"("steps": 1,)", R"(a run needs an "integrator")");
  expect_refused(from_file + nve, R"(a run needs "steps")");
  EXPECT_EQ(load(from_file + nve).run(3).step, 3);
}

TEST_F(ConfigFile, ProgressEndsAtTheLastStep) {
  std::vector<std::uint64_t> steps;
  load(from_file + nve + R"("steps": 5,)").run(40, [&](const Progress& progress) {
    EXPECT_EQ(progress.total_steps, 40);
    steps.push_back(progress.step);
  });
  ASSERT_FALSE(steps.empty());
  EXPECT_TRUE(std::ranges::is_sorted(steps));
  EXPECT_EQ(steps.back(), 40);
}

class Log : public ConfigFile {
 protected:
  [[nodiscard]] std::string text() const { return testing::read_file(folder.path() / "log.csv"); }

  [[nodiscard]] std::vector<std::vector<double>> rows() const {
    std::istringstream lines(text().substr(text().find('\n') + 1));
    std::vector<std::vector<double>> result;
    for (std::string line; std::getline(lines, line);) {
      std::istringstream cells(line);
      result.emplace_back();
      for (std::string cell; std::getline(cells, cell, ',');) result.back().push_back(std::stod(cell));
    }
    return result;
  }

  [[nodiscard]] std::vector<double> steps() const {
    std::vector<double> result;
    for (const std::vector<double>& row : rows()) result.push_back(row.at(0));
    return result;
  }
};

TEST_F(Log, NumbersReadBackExactly) {
  const Observables last = load(hot_lattice + lj + nve + log_to("log.csv", 7)).run(7);
  EXPECT_THAT(
      text(),
      StartsWith("step,time,temperature,kinetic_energy,potential_energy,total_energy,pressure,volume\n0,0,"));
  EXPECT_THAT(rows().back(),
              ElementsAre(7, last.time, last.temperature, last.kinetic_energy, last.potential_energy,
                          last.total_energy(), last.pressure, last.volume));
}

TEST_F(Log, HasRowsAtMultiplesOfEveryOnly) {
  EXPECT_EQ(load(from_file + nve + log_to("log.csv", 10)).run(25).step, 25);
  EXPECT_THAT(steps(), ElementsAre(0, 10, 20));
  load(from_file + nve + log_to("log.csv", 10)).run(0);
  EXPECT_THAT(steps(), ElementsAre(0));
}

TEST_F(Log, ASecondRunGoesOnWithNoRepeatedRow) {
  Job job = load(from_file + nve + log_to("log.csv", 10));
  job.run(10);
  EXPECT_THAT(steps(), ElementsAre(0, 10));
  job.run(30);
  EXPECT_THAT(steps(), ElementsAre(0, 10, 20, 30));
  EXPECT_THROW(job.run(29), InputError);
}

TEST_F(Log, HowOftenItIsWrittenLeavesTheTrajectoryAlone) {
  Job logged = load(hot_lattice + lj + nve + log_to("log.csv", 3));
  logged.run(50);
  Job unlogged = load(hot_lattice + lj + nve);
  unlogged.simulation().simulate(50);
  EXPECT_EQ(logged.simulation().state().positions, unlogged.simulation().state().positions);
}

TEST_F(Log, AnOlderOneSurvivesARunThatCannotStart) {
  folder.write("log.csv", "older");
  Job job = load(hot_lattice + lj + nve + log_to("log.csv", 1));
  std::vector<Vector> positions = job.simulation().state().positions;
  positions[1] = positions[0];
  job.simulation().set_positions(positions);
  EXPECT_THROW(job.run(5), SimulationError);
  EXPECT_EQ(text(), "older");
}

TEST_F(Log, NeverOverwritesTheInput) {
  std::filesystem::create_symlink("row.data", folder.path() / "alias.csv");
  const std::string run = from_file + nve + R"("steps": 1,)";
  expect_refused(run + log_to("./sim.json", 1), "output.log.file: the log would overwrite the config");
  expect_refused(run + log_to("alias.csv", 1), "output.log.file: the log would overwrite the system's file");
  EXPECT_EQ(testing::read_file(folder.path() / "row.data"), three_in_a_row);
}

TEST_F(Log, NeverOverwritesAForcesFile) {
  const std::string run = from_file + nve + R"("steps": 1,)";
  const std::string pair = R"("between": [1, 2], "cutoff": 3, )";
  folder.write("flat.csv", "1,0,0\n3,0,0\n");
  expect_refused(
      run + interaction(pair + R"("force": "table", "params": {"file": "flat.csv"})") + log_to("flat.csv", 1),
      "output.log.file: the log would overwrite a force's file");
  folder.write("push.cu",
               "#include <forcelink/plugin.hpp>\n__device__ float push(float r) { return r; "
               "}\nFORCELINK_PAIR_FORCE(push);\n");
  expect_refused(run + interaction(pair + R"("source": "push.cu")") + log_to("push.cu", 1),
                 "output.log.file: the log would overwrite a force's file");
}

TEST_F(Log, AnUnwritablePathIsRefusedBeforeAnyStep) {
  Job job = load(from_file + nve + log_to("nowhere/log.csv", 1));
  EXPECT_THAT([&] { job.run(5); },
              ThrowsMessage<InputError>(AllOf(HasSubstr("output.log.file: "), HasSubstr("No such file"))));
  EXPECT_EQ(job.simulation().step(), 0);
}

TEST_F(Log, AFullDiskIsReported) {
  EXPECT_THAT([&] { load(from_file + nve + log_to("/dev/full", 1)).run(5); },
              ThrowsMessage<Error>(HasSubstr("cannot write the file: No space left")));
}

}  // namespace
}  // namespace forcelink
