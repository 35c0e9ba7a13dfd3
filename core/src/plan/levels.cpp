#include "plan/levels.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "system/box.hpp"

namespace forcelink {
namespace {

constexpr double bins_per_range = 8;
constexpr double most_bins_per_particle = 8;
constexpr double least_bin_budget = 4096;
constexpr double most_bins = 2e9;
constexpr double least_folded_ranges = 4;

/// Below this ratio of graded cutoffs one grid serves all, which keeps neighbours together in memory.
constexpr double least_ratio_of_grades = 3;

Grid make_grid(const Box& box, double range, double longest_range, double budget, const Vector& shares) {
  Vector ranges = widths(box);
  for (double& width : ranges) width /= range;
  if (box.dimensions == 2) ranges[2] = 1;
  const auto bins = [&](std::size_t axis) {
    return std::max(1.0, std::floor(ranges[axis] * (axis == 0 ? bins_per_range : 1)));
  };
  std::array<int, 3> fold{};
  const auto halve = [&](std::size_t axis) {
    ranges[axis] /= 2;
    ++fold.at(axis);
  };
  // These folds cost little: a domain does not meet itself, and its ghosts have bins of their own.
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const double needed = shares[axis] * ranges[axis];
    while (ranges[axis] / 2 >= std::max(needed, least_folded_ranges)) halve(axis);
  }
  while (bins(0) * bins(1) * bins(2) > budget) halve(std::ranges::max_element(ranges) - ranges.begin());
  const double unit = range / longest_range;
  return {.bins = Triple<double>{bins(0), bins(1), bins(2)}.as<std::uint32_t>(),
          .fold = {fold[0], fold[1], fold[2]},
          .range_along_x = float(0x1p32 / (ranges[0] * unit)),
          .pencil_y = float(ranges[1] * unit / bins(1)),
          .pencil_z = float(ranges[2] * unit / bins(2)),
          .is_orthogonal = !is_tilted(box)};
}

}  // namespace

Levels::Levels(std::vector<double> cutoffs, const std::vector<std::size_t>& class_sizes, bool is_graded)
    : cutoffs_(std::move(cutoffs)), longest_(std::ranges::max(cutoffs_)), level_of_(class_sizes.size()) {
  std::vector<double> own(class_sizes.size());
  for (std::size_t c = 0; c < own.size(); ++c) own[c] = own_cutoff(c);
  const auto [least, most] = std::ranges::minmax(own);
  std::vector<int> octaves;
  for (const double of_class : own) {
    // Distinct kinds part at a ratio of 1.5, so that the lists side by side in a vector are about as long.
    const double ratio = most / of_class * (is_graded ? 1 : 4.0 / 3);
    octaves.push_back(
        is_graded && most < least_ratio_of_grades * least ? 0 : std::min(std::ilogb(ratio), max_levels - 1));
  }
  // The longest lists come first, so that a pass does not end by waiting for them.
  const std::set<int> in_order(octaves.begin(), octaves.end());
  levels_.resize(in_order.size());
  for (std::size_t c = 0; c < own.size(); ++c) {
    level_of_[c] = std::distance(in_order.begin(), in_order.find(octaves[c]));
    levels_[level_of_[c]].particle_count += class_sizes[c];
  }
  for (std::size_t a = 0; a < own.size(); ++a) {
    double& within = levels_[level_of_[a]].cutoff;
    for (std::size_t b = 0; b < own.size(); ++b)
      within = std::max({within, own[a], level_of_[a] == level_of_[b] ? cutoff(a, b) : 0});
  }
}

/// Towards its own kind, or else the shortest that it has.
double Levels::own_cutoff(std::size_t of_class) const {
  if (cutoff(of_class, of_class) > 0) return cutoff(of_class, of_class);
  double shortest = longest_;
  for (std::size_t other = 0; other < level_of_.size(); ++other) {
    if (cutoff(of_class, other) > 0) shortest = std::min(shortest, cutoff(of_class, other));
  }
  return shortest;
}

double Levels::typical_cutoff() const { return std::ranges::max(levels_, {}, &Level::particle_count).cutoff; }

Grids Levels::grids(const Box& box, const RangeFor& range_for, const Division& division) const {
  Grids grids{.level_count = std::uint32_t(levels_.size()), .class_count = std::uint32_t(level_of_.size())};
  for (std::size_t k = 0; k < levels_.size(); ++k) {
    const double budget =
        std::clamp(most_bins_per_particle * double(levels_[k].particle_count) / division.domains,
                   least_bin_budget, most_bins / grids.level_count);
    grids.levels[k] =
        make_grid(box, range_for(levels_[k].cutoff), range_for(longest_), budget, division.shares);
    grids.levels[k].first_bin = k == 0 ? 0 : grids.levels[k - 1].end_bin();
  }
  return grids;
}

std::vector<float> Levels::table(const RangeFor& range_for) const {
  std::vector<float> table;
  for (std::size_t a = 0; a < level_of_.size(); ++a) {
    table.push_back(float(level_of_[a]));
    const std::size_t towards_levels = table.size();
    table.resize(towards_levels + levels_.size());
    for (std::size_t b = 0; b < level_of_.size(); ++b) {
      const double range = cutoff(a, b) > 0 ? range_for(cutoff(a, b)) / range_for(longest_) : 0;
      table.push_back(float(range * range));
      float& longest = table[towards_levels + level_of_[b]];
      longest = std::max(longest, float(range));
    }
  }
  return table;
}

}  // namespace forcelink
