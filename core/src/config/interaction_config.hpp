// The entries of a config's "interactions".
#pragma once

#include <filesystem>
#include <string>
#include <variant>

#include <forcelink/simulation.hpp>

#include "config/force_config.hpp"
#include "config/json_cursor.hpp"
#include "config/ramp_config.hpp"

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
};

struct WallConfig {
  std::string set;
  Wall wall;
  Cutoff cutoff;
  Ending ending;
};

struct InteractionConfig {
  Place place;
  std::string name;  ///< empty if none is given
  std::variant<PairConfig, FieldConfig, BondedConfig, WallConfig> scope;
  ForceConfig potential;

  /// The name of its force, as far as the entry tells it.
  [[nodiscard]] std::string force_name() const;

  /// As in: "lj" between "A" and "all"
  [[nodiscard]] std::string description() const;

  /// Its ramps follow `stage`. An InputError gives the entry's place.
  void add_to(Simulation& simulation, const Span& stage) const;
};

/// Paths start from `folder`.
InteractionConfig read_interaction(const JsonCursor& entry, const std::filesystem::path& folder);

/// Reads an entry that is to replace another's force, and so says nothing of where it acts.
ForceConfig read_replacement(const JsonCursor& entry, const std::filesystem::path& folder);

}  // namespace forcelink
