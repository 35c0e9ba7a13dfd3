// What g(r) does with each frame, whichever device counts its pairs.
#pragma once

#include <functional>
#include <span>

#include <forcelink/analysis.hpp>

namespace forcelink {

struct RadialSets {
  RadialSets(const std::vector<bool>& of_first, std::vector<bool> of_second);

  std::vector<std::uint32_t> first;  ///< its members
  std::vector<bool> second;
  std::uint64_t second_size;
};

/// Adds to pairs[k] the neighbours of the `centers` that are between k and k + 1 widths away, and within the
/// reach.
using CountPairs = std::function<void(const std::vector<std::uint32_t>& centers, double reach,
                                      double bin_width, std::span<std::uint64_t> pairs)>;

void add_radial_frame(RadialDistribution::State& state, const RadialSets& sets, double range, const Box& box,
                      const CountPairs& count_pairs);

}  // namespace forcelink
