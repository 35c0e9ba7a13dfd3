#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <forcelink/simulation.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

struct SetConfig {
  std::string name;
  Selection selection;
};

struct PairConfig {
  std::string force;
  std::string set1, set2;
  double cutoff = 0;
  Shift shift = Shift::no;
  Parameters params;
};

struct FieldConfig {
  std::string force;
  std::string set;
  Parameters params;
};

using InteractionConfig = std::variant<PairConfig, FieldConfig>;

struct LogConfig {
  std::filesystem::path file;
  std::uint64_t every = 1;
};

/// What a config file says. Keys and types have been checked; whether the values make a simulation is for
/// Simulation to say. Paths are ready to open from the working directory.
struct Config {
  std::filesystem::path file;
  std::vector<std::filesystem::path> plugins;
  std::variant<std::filesystem::path, Lattice> system;
  std::vector<SetConfig> sets;
  std::vector<InteractionConfig> interactions;
  std::optional<Nve> integrator;
  std::optional<std::uint64_t> steps;
  std::uint64_t seed = 1;
  std::optional<double> skin;
  std::optional<LogConfig> log;
};

Config read_config(const std::filesystem::path& file);

}  // namespace forcelink
