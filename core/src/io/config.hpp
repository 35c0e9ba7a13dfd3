#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include <forcelink/simulation.hpp>
#include <forcelink/start.hpp>

#include "io/interaction_config.hpp"

namespace forcelink {

struct SetConfig {
  std::string name;
  Selection selection;
};

struct LogConfig {
  std::filesystem::path file;
  std::uint64_t every = 1;
};

/// What a config file says. Keys and types have been checked; whether the values make a simulation is for
/// Simulation to say. Paths are ready to open from the working directory.
struct Config {
  std::filesystem::path file;    ///< empty if it was given as text
  std::filesystem::path folder;  ///< where its paths start
  std::vector<std::filesystem::path> plugins;
  std::variant<std::filesystem::path, Lattice> system;
  std::vector<SetConfig> sets;
  std::vector<InteractionConfig> interactions;
  std::optional<Nve> integrator;
  std::optional<std::uint64_t> steps;
  std::uint64_t seed = 1;
  std::optional<double> skin;
  std::optional<LogConfig> log;

  [[nodiscard]] Place top() const { return Place(file.empty() ? text_name : file.string()); }

  /// What messages call a config that is in no file.
  static constexpr const char* text_name = "config";
};

Config read_config(const std::filesystem::path& file);
Config parse_config(std::string_view text, const std::filesystem::path& folder);

}  // namespace forcelink
