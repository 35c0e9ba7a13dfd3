// Runs the real program as a user would.
#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "support/files.hpp"

namespace forcelink::testing {

inline constexpr const char* liquid = R"({
  "system": {"lattice": "fcc", "cells": [4, 4, 4], "density": 0.8, "temperature": 1.2},
  "interactions": [
    {"force": "lj", "between": ["all", "all"], "cutoff": 2.5, "params": {"epsilon": 1, "sigma": 1}},
    {"force": "harmonic_trap", "on": "all", "params": {"k": 0.1, "x0": 3, "y0": 3, "z0": 3}}
  ],
  "integrator": {"kind": "nve", "dt": 0.004},
  "steps": 20,
  "output": {"log": {"file": "log.csv", "every": 10}}
})";

struct Outcome {
  int status;
  std::string out, err;
};

class Program : public ::testing::Test {
 protected:
  Program() { folder.write("study/sim.json", liquid); }

  /// Runs in `folder`. The shell reads `arguments`, so they may redirect stdout.
  [[nodiscard]] Outcome call(const std::string& arguments) const {
    return shell("'" FORCELINK_PROGRAM "' " + arguments);
  }

  [[nodiscard]] Outcome shell(const std::string& commands) const {
    const std::string command =
        "cd '" + folder.path().string() + "' && (" + commands + ") >out.txt 2>err.txt";
    const int status = std::system(command.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("out.txt"), read("err.txt")};
  }

  [[nodiscard]] std::string read(const std::string& name) const { return read_file(folder.path() / name); }

  void expect_failure(const std::string& arguments, int status, const std::string& message) const {
    const Outcome outcome = call(arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_EQ(outcome.out, "") << arguments;
    EXPECT_THAT(outcome.err, ::testing::HasSubstr(message)) << arguments;
  }

  /// Writes `name`: a lattice with 192 pairs at distance 1, and one interaction that has these members.
  void write_pair_config(const std::string& name, const std::string& members) const {
    folder.write(name, R"({"system": {"lattice": "sc", "cells": [4, 4, 4], "density": 1},
                           "interactions": [{"between": ["all", "all"], "cutoff": 1.2, )" +
                           members + "}]}");
  }

  [[nodiscard]] double energy(const std::string& arguments) const {
    const Outcome outcome = call("eval --device cpu --precision double " + arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out).at("potential_energy").get<double>();
  }

  TemporaryFolder folder;
};

}  // namespace forcelink::testing
