// Chooses the skin, the grid and the scales of coordinates. All go by rule and never by timing, so that runs
// repeat bit for bit.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/options.hpp>
#include <forcelink/system.hpp>

#include "parallel/communicator.hpp"
#include "physics/missing_pairs.hpp"
#include "system/box.hpp"

namespace forcelink {

/// A longer skin is cut to this. It would only lengthen the lists, and make packed positions coarser.
inline constexpr double max_skin_in_cutoffs = 10;

/// How many times each edge is lengthened for the coordinates: 1 if it is periodic, or else a power of two
/// that leaves the particles far to go. `cutoff` is the longest, or 0.
Vector room_for(const System& slice, double cutoff, const Communicator& ranks);

/// The usual distance from a particle to its nearest neighbour, from a small sample. Unlike the mean spacing,
/// it does not grow with the empty space around the particles.
double neighbor_distance(const System& slice, const Slicing& share);

/// Why a Geometry cannot be made of these, if it cannot. `cutoff` is the longest, or 0.
std::optional<std::string> fault_of_geometry(const Box& box, const Vector& room, double cutoff,
                                             Precision precision);

double default_skin(double cutoff, double spacing);

/// What suits a device, for a system of some size.
struct ListTuning {
  double skin_factor = 1;            ///< for the default
  double sparse_skin_factor = 1;     ///< with few neighbours, when a rebuild costs as much as many steps
  double costly_skin_factor = 1;     ///< times the first, for pairs that do not suit tiles
  bool seeks_missing_pairs = false;  ///< see physics/missing_pairs.hpp

  bool operator==(const ListTuning&) const = default;
};

struct Geometry {
  static constexpr double most_shrinking = 0.99;

  struct Wanted {
    std::vector<std::size_t> class_sizes;
    std::vector<double> cutoffs;  ///< the longest for each pair of classes, or 0
    std::optional<double> skin;
    bool moves_box;
    bool moves_tilts = false;
    ListTuning tuning;
    int ranks;
    bool is_graded = false;    ///< the classes are grades of a size that cutoffs follow
    bool suits_tiles = false;  ///< see ForcePlan::suits_tiles()
    double neighbor_distance = 0;

    bool operator==(const Wanted&) const = default;
  };

  /// They must have passed fault_of_geometry().
  Geometry(const Box& of_box, const Vector& of_room, Wanted of_wanted);

  template <class Real> [[nodiscard]] Metric<Real> metric() const;

  /// `image` gains the edges that a position outside the box is wrapped by. Empty if it is too far away.
  [[nodiscard]] std::optional<Fraction> to_fraction(const Vector& position,
                                                    Triple<std::int32_t>& image) const;

  Wanted wanted;
  Box box;
  Vector room;
  Box cell;  ///< what coordinates are fractions of: the box, with its open edges lengthened
  double particle_count;
  double spacing;          ///< the mean, between particles
  bool has_pairs = false;  ///< if not, there is no neighbour list
  bool has_grid = false;   ///< it is also needed to give an order to particles that come from other ranks
  Triple<float> image_reach{};  ///< as in Metric
  double range = 0;             ///< of the longest list
  int domains = 1;
  double longest_move = 0;  ///< a particle that goes this far in one step has blown up
  double skin = 0, half_skin = 0;
  bool seeks_missing_pairs = false;
  ListMargins margins{};
  /// The lists are right, and not wasteful, while the box is stretched by no less and no more than these.
  double least_stretch = most_shrinking, most_stretch = 1.02;
  Triple<int> zoom{};
  std::vector<float> grid_table;

  /// Whether a pair may meet more than its nearest image.
  [[nodiscard]] bool has_images() const { return dot(image_reach, image_reach) > 0; }
  /// Now, or once it has been stretched.
  [[nodiscard]] bool may_be_tilted() const { return wanted.moves_tilts || is_tilted(box); }

  [[nodiscard]] double particles_per_domain() const { return particle_count / domains; }

  /// The most particles that a step may find past half the skin and still keep its lists. The limit varies
  /// with Instant::dither so that, on average, lists end once searches have been made for half of all
  /// particles. That bounds the cost in a slow system, with no count to keep in a checkpoint.
  [[nodiscard]] std::uint32_t most_strays(float dither = 1) const {
    return seeks_missing_pairs ? static_cast<std::uint32_t>(particle_count * std::min(dither / 2.0, 1.0 / 16))
                               : 0;
  }

  /// About how many are this near to a particle, also where they fill only a part of the box.
  [[nodiscard]] double neighbors_within(double distance) const;

  /// With those for ghosts.
  [[nodiscard]] std::size_t bin_count() const {
    return has_grid ? std::size_t{grids_.bin_count()} * (domains > 1 ? 2 : 1) : 0;
  }

  /// `table` is a copy of grid_table, where it is to be read.
  [[nodiscard]] Grids grids(const float* table) const {
    Grids result = grids_;
    result.table = table;
    return result;
  }

 private:
  Grids grids_{};
  /// How far a reference position may go along an open edge. Past a quarter of it, a particle could meet
  /// another's image.
  std::uint32_t open_range_ = 1U << 30;
};

}  // namespace forcelink
