#pragma once

#include <memory>
#include <span>
#include <vector>

#include "model/backend.hpp"
#include "simulation/device.hpp"

namespace forcelink {

/// All that decides a trajectory, as the caller gave it.
struct Model {
  System system;  ///< its positions and velocities are those of the clock's start
  std::vector<Interaction> interactions;
  Precision precision = Precision::mixed;
  std::uint64_t seed = 1;
  std::optional<double> skin;
  Clock clock;
};

/// Steps a model on a device. While it lives, only the model's positions and velocities may change.
class Engine {
 public:
  Engine(Model& model, Device& device);

  /// Takes up the model's positions and velocities.
  void load();

  void advance(std::uint64_t steps);

  /// The totals now. `readings` is empty, or has room for every particle.
  Tally measure(std::span<Reading> readings = {});

  /// Every particle, even if the forces on some have failed.
  std::vector<Reading> read_particles();

  [[nodiscard]] bool has_fields() const { return !plan_.fields.empty(); }

 private:
  void refresh_neighbors();
  void throw_if_failed(Culprit culprit);

  Model& model_;
  ForcePlan plan_;
  Geometry geometry_;
  std::unique_ptr<Backend> backend_;
  bool list_is_stale_ = true;
};

}  // namespace forcelink
