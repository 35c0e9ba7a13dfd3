// The part of an interaction's entry that says which force acts, and not on what.
#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include <forcelink/forces.hpp>

#include "config/json_cursor.hpp"

namespace forcelink {

struct ForceConfig {
  ForceChoice force;
  Parameters params;                    ///< with ramps as ramp_config.hpp reads them
  std::filesystem::path coeffs_file{};  ///< the LAMMPS data file that the parameters came from, if any

  /// Its source, and the file that each text parameter would name. Only the force knows which of them do.
  [[nodiscard]] std::vector<std::filesystem::path> possible_inputs() const;

  /// Has its source and its files read through `inputs`, and so only once.
  void read_through(const std::shared_ptr<ForceInputs>& inputs);
};

// Paths start from `folder`.
Parameters read_params(const JsonCursor& params, const std::filesystem::path& folder);
/// A quantity's: by its name in "plugin", or from its source.
ForceChoice read_plugin(const JsonCursor& entry, const std::filesystem::path& folder);
/// "per_type" needs "mix" if `must_mix`. Otherwise it may be by the types of bonded groups.
ForceConfig read_force(const JsonCursor& entry, const std::filesystem::path& folder, bool must_mix);

}  // namespace forcelink
