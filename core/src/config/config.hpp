#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/job.hpp>

#include "config/lammps_config.hpp"
#include "config/observable_config.hpp"
#include "config/stage_config.hpp"
#include "config/system_config.hpp"
#include "output/output_config.hpp"

namespace forcelink {

struct SetConfig {
  std::string name;
  Selection selection;
  std::string condition{};  ///< in its place, for a set that changes

  void add_to(Simulation& simulation) const {
    condition.empty() ? simulation.add_set(name, selection) : simulation.add_changing_set(name, condition);
  }
};

/// A parsed config. Its keys and types have been checked, and Simulation checks its values. Its paths can be
/// opened from the working directory.
struct Config {
  std::filesystem::path file;    ///< empty if it was given as text
  std::filesystem::path folder;  ///< where its paths start
  std::string text;              ///< as it was given
  Overrides overrides;
  std::string json;              ///< with the overrides applied, no comments, and digests of "coeffs"
  std::string changes;           ///< describes what a program has changed since parsing
  bool system_is_given = false;  ///< the program gives the system, and `system` is unused

  Units units = Units::lj;
  bool units_are_stated = false;  ///< the config has the key "units"
  std::uint64_t seed = 1;
  std::optional<double> skin;
  std::vector<std::filesystem::path> plugins;
  SystemConfig system;
  std::vector<SetConfig> sets;
  std::vector<QuantityConfig> quantities;
  std::optional<Exclusions> exclusions;
  std::vector<Constraint> constraints;
  std::vector<std::string> rigid;
  std::vector<InteractionConfig> interactions;  ///< these act in every stage
  std::vector<VariableConfig> variables;
  std::vector<BiasConfig> biases;   ///< likewise in every stage
  std::vector<StageConfig> stages;  ///< at least one
  OutputConfig output;

  /// The config's name in messages.
  [[nodiscard]] std::string name() const { return file.empty() ? "config" : file.string(); }
  [[nodiscard]] Place top() const { return Place(name()); }

  /// The top-level interactions, then each stage's. The log's energies are in this order.
  [[nodiscard]] std::vector<const InteractionConfig*> all_interactions() const;

  /// An empty cache of the forces' files. The config's top-level interactions share one such cache.
  [[nodiscard]] std::shared_ptr<ForceInputs> new_force_inputs() const;

  /// A new reader of the entries that take their numbers from LAMMPS data.
  [[nodiscard]] LammpsEntries lammps_entries() const { return {folder, system.file, units}; }

  /// Whether a stage's "steps" sets the pace of a ramp or of the box.
  [[nodiscard]] bool is_paced_by_length(const StageConfig& stage) const;
};

Config read_config(const std::filesystem::path& file, const Overrides& overrides);
Config read_config(const ConfigText& text, const Overrides& overrides);
Config read_config(const ConfigText& text, const System& given);

/// Reads one member of the config's "sets".
SetConfig read_set(const std::string& name, const JsonCursor& set);

Exclusions read_exclusions(const JsonCursor& exclude);
std::vector<Constraint> read_constraints(const JsonCursor& constraints, LammpsEntries& lammps);
std::vector<std::string> read_rigid(const JsonCursor& rigid);

}  // namespace forcelink
