// The entries of a config's "stages".
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "config/bias_config.hpp"
#include "config/driving_config.hpp"
#include "config/integrator_config.hpp"
#include "config/interaction_config.hpp"

namespace forcelink {

/// The box's length along each axis, `edges[k][k]`. An axis with no value keeps its length.
using Lengths = std::array<std::optional<double>, 3>;

/// The box at the end of a stage. It has one of `lengths`, `scales`, `scale`, `density` and
/// `packing_fraction`.
struct BoxTarget {
  Place place;
  std::vector<std::optional<double>> lengths{}, scales{};
  std::optional<double> scale{}, density{}, packing_fraction{};

  /// The volume of the particles, as spheres or discs, if the target depends on it.
  [[nodiscard]] double solid_volume(const System& system) const;

  /// The final lengths for a stage that begins with the box `start`. Throws an InputError if the target does
  /// not suit that box.
  [[nodiscard]] Lengths lengths_from(const Box& start, std::size_t particles, double solid) const;
};

struct StageConfig {
  Place place;
  std::string name{};
  std::optional<std::uint64_t> steps{};  ///< only a config with no "stages" can leave it out
  std::optional<IntegratorConfig> integrator{};
  bool has_own_integrator = false;                ///< the stage does not use the config's
  std::vector<InteractionConfig> interactions{};  ///< in addition to the top-level ones
  std::vector<BiasConfig> biases{};               ///< likewise
  std::optional<double> thermalize{};
  std::optional<BoxTarget> box{};
  DrivingConfig driving{};         ///< with the config's for each key that it lacks
  bool has_own_movements = false;  ///< they start with it, and the config's with the run

  [[nodiscard]] bool minimises() const {
    return integrator && std::holds_alternative<Fire>(integrator->method);
  }
};

/// The "interactions" of a config or of a stage.
std::vector<InteractionConfig> read_interactions(const JsonCursor& owner, LammpsEntries& lammps);

/// Reads the stages of a config, of which there is at least one. A stage has the config's integrator unless
/// it names its own.
std::vector<StageConfig> read_stages(const JsonCursor& top, LammpsEntries& lammps);

}  // namespace forcelink
