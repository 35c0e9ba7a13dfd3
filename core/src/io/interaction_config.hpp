// The entries of a config's "interactions".
#pragma once

#include <filesystem>
#include <string>
#include <variant>
#include <vector>

#include <forcelink/simulation.hpp>

#include "io/json_cursor.hpp"

namespace forcelink {

/// The part of an entry that says which force acts, and not on what.
struct LawConfig {
  ForceChoice force;
  Parameters params;

  /// Its source, and the file that each text parameter would name. Only the force knows which of them do.
  [[nodiscard]] std::vector<std::filesystem::path> possible_inputs() const;
};

struct PairConfig {
  std::string set1, set2;
  double cutoff = 0;
  Shift shift = Shift::no;
};

struct FieldConfig {
  std::string set;
};

struct InteractionConfig {
  std::variant<PairConfig, FieldConfig> scope;
  LawConfig law;
};

/// Paths start from `folder`.
InteractionConfig read_interaction(const JsonCursor& entry, const std::filesystem::path& folder);

/// Reads an entry that is to replace another's force, and so has no sets, cutoff or shift.
LawConfig read_replacement(const JsonCursor& entry, const std::filesystem::path& folder);

}  // namespace forcelink
