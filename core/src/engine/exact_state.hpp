// The engine's own part of a Snapshot.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "domains/domains.hpp"

namespace forcelink {

/// Which of the values that a run changes are still as in the model's system, to the bit.
struct OnHost {
  bool positions = false, velocities = false, attributes = false;

  [[nodiscard]] bool all() const { return positions && velocities && attributes; }
};

struct ExactState {
  /// It means something only to an engine with the same of these.
  struct Terms {
    std::uint64_t integrator = 0;  ///< its place in Integrator
    double dt = 0, longest_cutoff = 0;

    bool operator==(const Terms&) const = default;
  } terms;

  std::uint64_t start_step = 0;
  double start_time = 0;
  Box box;  ///< the Geometry's: only its origin and edges are kept
  Vector room{};
  double half_skin = 0;
  IntegratorState state;
  ExactParticles particles;
  Partition partition;  ///< it has no regions if one rank had all the particles

  // Version 1 had none of these.
  double neighbor_distance = 0;  ///< see neighbor_distance()
  std::uint64_t cutoffs = 0;     ///< a digest of those that the lists were proved whole for; 0 for any
  std::uint64_t noise_stream = 0;
  Lineage lineage;  ///< its origin is 0 if it is not known
  OnHost on_host;
  std::uint64_t identity = 0;               ///< the identity_digest() of the snapshot's system
  std::vector<std::string> contact_labels;  ///< by interaction; see contact_label()
  /// Whether each particle is in each region's set.
  std::map<std::string, std::vector<std::uint8_t>> regions;
  std::vector<std::vector<double>> force_samples;  ///< by interaction; see sample_force()
  std::map<std::string, double> counters;
};

std::string encode(const ExactState& state);

/// Throws an InputError unless these are the bytes of a state.
ExactState decode(std::string_view bytes);

/// Throws an InputError unless it has that system's particles and box.
void check_state(const ExactState& state, const System& system);

}  // namespace forcelink
