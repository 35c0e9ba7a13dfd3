// The entries of a config's "interactions".
#pragma once

#include <filesystem>
#include <string>
#include <variant>

#include <forcelink/simulation.hpp>

#include "config/force_config.hpp"
#include "config/json_cursor.hpp"
#include "config/ramp_config.hpp"
#include "config/wall_config.hpp"

namespace forcelink {

struct PairConfig {
  std::string set1, set2;
  Cutoff cutoff;
  Ending ending;
  bool one_way = false;  ///< `set2` feels nothing
  std::optional<BondedWeights> bonded_weights{};
};

struct FieldConfig {
  std::string set;
};

struct BondedConfig {
  Bonded groups = Bonded::bonds;
  std::string type;
  bool is_on_ends = false;
};

struct WallConfig {
  std::string set;
  MovingWall wall;
  Cutoff cutoff;
  Ending ending;
};

struct InteractionConfig {
  Place place;
  std::string name;  ///< empty if none is given
  std::variant<PairConfig, FieldConfig, BondedConfig, WallConfig> scope;
  ForceConfig potential;
  std::string label{};  ///< stands for the force's name, if a LAMMPS style chose the force

  /// The name of its force, as far as the entry tells it.
  [[nodiscard]] std::string force_name() const;

  /// As in: "lj" between "A" and "all"
  [[nodiscard]] std::string description() const;

  /// Its ramps follow `stage`. An InputError gives the entry's place.
  void add_to(Simulation& simulation, const Span& stage) const;
};

class LammpsEntries;

/// One interaction, unless the entry names a LAMMPS style that has several forces. Paths start from the
/// folder of `lammps`.
std::vector<InteractionConfig> read_interaction(const JsonCursor& entry, LammpsEntries& lammps);

// The parts of an entry.
std::string read_interaction_name(const JsonCursor& entry);
Ending read_ending(const JsonCursor& entry, bool with_long_range = true);
Cutoff read_cutoff(const JsonCursor& entry);
LongRange read_long_range(const JsonCursor& long_range);
BondedWeights read_bonded_weights(const JsonCursor& weights);

/// Reads an entry that is to replace another's force, and so says nothing of where it acts.
ForceConfig read_replacement(const JsonCursor& entry, const std::filesystem::path& folder);

}  // namespace forcelink
