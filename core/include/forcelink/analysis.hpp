// Measurements on frames from Simulation::state(). They run on the host, in any thread. Sets are given as
// Simulation::members() gives them. docs/analysis.md has the definitions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include <forcelink/export.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

struct RadialBin {
  double r = 0;  ///< its middle
  double g = 0;
  double neighbors = 0;  ///< of the second set around one particle of the first, up to the bin's outer edge
};

/// g(r) between two sets, averaged over frames. The sets may overlap, and the box may change.
class FORCELINK_API RadialDistribution {
 public:
  static constexpr std::size_t max_bins = 100'000;

  /// Of a larger first set, each frame takes another random sample of this size.
  static constexpr std::size_t max_centers = 4000;

  /// Sums over frames, with one element for each bin.
  struct State {
    std::uint64_t frames = 0;
    std::vector<std::uint64_t> pairs;    ///< those found
    std::vector<std::uint64_t> centers;  ///< the particles that they were sought around
    std::vector<double> ideal;           ///< those that an ideal gas would have
  };

  RadialDistribution(std::vector<bool> first, std::vector<bool> second, double range, std::size_t bins);

  /// Bins that reach past half the frame's least periodic width get nothing from it.
  void add(const System& frame);

  /// From r = 0 to the last bin that any frame has reached.
  [[nodiscard]] std::vector<RadialBin> result() const;

  [[nodiscard]] const State& state() const { return state_; }
  /// Throws an InputError if `state` has another number of bins.
  void restore(State state);

 private:
  std::vector<bool> first_, second_;
  double range_;
  State state_;
};

/// Whether the displacement of the whole system's centre of mass is taken from each particle's. Keep it
/// unless Simulation::conserves_momentum(): otherwise that motion is part of the diffusion.
enum class Drift : bool { removed, kept };

/// The mean squared displacement of a set since one frame. Displacements are followed in fractions of the
/// edges and measured in the present box, so a particle that is only carried by the box has not moved.
class FORCELINK_API MeanSquaredDisplacement {
 public:
  /// At the origin, unwrapped and in fractions of the edges.
  struct State {
    Vector center{};                ///< of mass, of all particles
    std::vector<Vector> positions;  ///< of the members
  };

  MeanSquaredDisplacement(std::vector<bool> members, const System& origin, Drift drift = Drift::removed);
  /// Throws an InputError if `state` is of another number of members.
  MeanSquaredDisplacement(std::vector<bool> members, State state, Drift drift = Drift::removed);

  [[nodiscard]] double of(const System& frame) const;

  [[nodiscard]] const State& state() const { return state_; }

 private:
  std::vector<bool> members_;
  Drift drift_;
  State state_;
};

/// The report's picture of a system, as a `data:` URL of a PNG file. Every array must be filled. Empty if the
/// system cannot be drawn, as when it has blown up.
FORCELINK_API std::string picture_url(const System& system);

}  // namespace forcelink
