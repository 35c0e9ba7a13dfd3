#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

namespace forcelink {

/// Weighted means of several series, with errors from blocks. As the series grow, their blocks merge in
/// pairs, so there are from 16 to 32 once there are that many samples.
struct BlockAverage {
  struct Block {
    double sum = 0, weight = 0;
  };
  struct Result {
    double mean, error;  ///< NaN with no sample, and the error with fewer than two blocks
  };

  /// A value of no weight is passed over.
  void add(std::span<const double> values, std::span<const double> weights);
  [[nodiscard]] Result result(std::size_t series) const;
  using MeanOf = std::function<double(std::size_t series)>;
  /// Of a function of the means. Its error comes from leaving out each block in turn.
  [[nodiscard]] Result jackknife(const std::function<double(const MeanOf&)>& function) const;

  std::uint64_t samples = 0, block_length = 1;
  std::vector<std::vector<Block>> blocks;  ///< and then by series; the last may be short
};

}  // namespace forcelink
