// The keys for what drives a run, which a config and each of its stages can have.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include <forcelink/simulation.hpp>

#include "config/attribute_config.hpp"
#include "config/json_cursor.hpp"
#include "config/ramp_config.hpp"
#include "config/system_config.hpp"

namespace forcelink {

/// An entry of "sources".
struct SourceConfig {
  Place place;
  ParticleSource source;  ///< with no function
  MoleculeConfig what;
  std::vector<AttributeConfig> attributes{};
  Vector velocity{};
  double temperature = 0;

  /// Masses and charges are those that the system's config gives their types; or else a file's own; or else
  /// those of their types in `start`.
  [[nodiscard]] ParticleSource made_for(const System& start, const SystemConfig& system) const;
};

struct DrivingConfig {
  static const std::vector<std::string> keys;

  Driving driving;  ///< with ramps as ramp_config.hpp reads them. Its sources are to be made, and its sinks
                    ///< come after its events.
  std::vector<SourceConfig> sources;
  std::size_t sink_count = 0;
  std::map<std::string, Place> places;  ///< by key: the object that gave it

  /// Each key that the object has replaces what this has for it. Paths start from `folder`.
  void read(const JsonCursor& owner, const std::filesystem::path& folder);
  void make_sources(Simulation& simulation, const SystemConfig& system);
  /// Follows make_sources(). An InputError names the place in the config. `time` is when its movements start.
  void apply_to(Simulation& simulation, const Span& stage, double time) const;
  [[nodiscard]] std::vector<std::string> counters() const;
};

}  // namespace forcelink
