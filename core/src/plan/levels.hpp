// Groups classes of particles by their cutoffs, and gives each group a grid.
#pragma once

#include <functional>
#include <vector>

#include <forcelink/system.hpp>

#include "physics/grid.hpp"
#include "plan/bisection.hpp"

namespace forcelink {

class Levels {
 public:
  /// How far a list must reach for a cutoff.
  using RangeFor = std::function<double(double)>;

  /// `cutoffs` are the longest for each ordered pair of classes, or 0. One at least is positive.
  Levels(std::vector<double> cutoffs, const std::vector<std::size_t>& class_sizes, bool is_graded = false);

  /// That of the level with the most particles.
  [[nodiscard]] double typical_cutoff() const;

  /// For one domain. All but `reference_to_range` and `table`.
  [[nodiscard]] Grids grids(const Box& box, const RangeFor& range_for, const Division& division) const;

  [[nodiscard]] std::vector<float> table(const RangeFor& range_for) const;

 private:
  struct Level {
    std::size_t particle_count = 0;
    double cutoff = 0;  ///< the longest within it
  };

  [[nodiscard]] double cutoff(std::size_t a, std::size_t b) const {
    return cutoffs_[a * level_of_.size() + b];
  }
  [[nodiscard]] double own_cutoff(std::size_t of_class) const;

  std::vector<double> cutoffs_;
  double longest_;
  std::vector<std::size_t> level_of_;
  std::vector<Level> levels_;
};

}  // namespace forcelink
