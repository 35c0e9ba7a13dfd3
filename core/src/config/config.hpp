#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/job.hpp>

#include "config/stage_config.hpp"
#include "config/system_config.hpp"
#include "output/output_config.hpp"

namespace forcelink {

struct SetConfig {
  std::string name;
  Selection selection;
};

/// What a config says. Keys and types have been checked; whether the values make a simulation is for
/// Simulation to say. Paths are ready to open from the working directory.
struct Config {
  std::filesystem::path file;    ///< empty if it was given as text
  std::filesystem::path folder;  ///< where its paths start
  std::string text;              ///< as it was given
  Overrides overrides;
  std::string json;              ///< with the overrides applied, and no comments
  std::string changes;           ///< that a program has made since, in words
  bool system_is_given = false;  ///< by the program, so that `system` says nothing

  Units units = Units::lj;
  bool units_are_stated = false;  ///< by the key "units"
  std::uint64_t seed = 1;
  std::optional<double> skin;
  std::vector<std::filesystem::path> plugins;
  SystemConfig system;
  std::vector<SetConfig> sets;
  std::optional<Exclusions> exclusions;
  std::vector<InteractionConfig> interactions;  ///< those of every stage
  std::vector<StageConfig> stages;              ///< at least one
  OutputConfig output;

  /// What messages call it.
  [[nodiscard]] std::string name() const { return file.empty() ? "config" : file.string(); }
  [[nodiscard]] Place top() const { return Place(name()); }

  /// The config's own, then each stage's. The log's energies are in this order.
  [[nodiscard]] std::vector<const InteractionConfig*> all_interactions() const;

  /// Nothing has been read through it yet. The config's own interactions share one.
  [[nodiscard]] std::shared_ptr<ForceInputs> new_force_inputs() const;

  /// Whether a stage's "steps" sets the pace of a ramp or of the box.
  [[nodiscard]] bool is_paced_by_length(const StageConfig& stage) const;
};

Config read_config(const std::filesystem::path& file, const Overrides& overrides);
Config read_config(const ConfigText& text, const Overrides& overrides);
Config read_config(const ConfigText& text, const System& given);

/// One of "sets".
Selection read_selection(const JsonCursor& set);

Exclusions read_exclusions(const JsonCursor& exclude);

}  // namespace forcelink
