#include "analysis/block_average.hpp"

#include <cmath>

namespace forcelink {

void BlockAverage::add(std::span<const double> values, std::span<const double> weights) {
  constexpr std::size_t most_blocks = 32;
  if (samples == block_length * most_blocks) {
    for (std::size_t k = 0; k < most_blocks / 2; ++k) {
      for (std::size_t series = 0; series < values.size(); ++series) {
        const Block first = blocks[2 * k][series], second = blocks[2 * k + 1][series];
        blocks[k][series] = {first.sum + second.sum, first.weight + second.weight};
      }
    }
    blocks.resize(most_blocks / 2);
    block_length *= 2;
  }
  if (samples++ % block_length == 0) blocks.emplace_back(values.size());
  for (std::size_t series = 0; series < values.size(); ++series) {
    if (weights[series] == 0) continue;
    blocks.back()[series].sum += values[series] * weights[series];
    blocks.back()[series].weight += weights[series];
  }
}

/// The standard error of a ratio of two sums over independent blocks.
BlockAverage::Result BlockAverage::result(std::size_t series) const {
  Block all;
  double used = 0;
  for (const std::vector<Block>& block : blocks) {
    all = {all.sum + block[series].sum, all.weight + block[series].weight};
    used += block[series].weight > 0 ? 1 : 0;
  }
  if (used == 0) return {NAN, NAN};
  const double mean = all.sum / all.weight;
  double squares = 0;
  for (const std::vector<Block>& block : blocks)
    squares += std::pow(block[series].sum - mean * block[series].weight, 2);
  return {mean, used > 1 ? std::sqrt(squares * used / (used - 1)) / all.weight : NAN};
}

BlockAverage::Result BlockAverage::jackknife(const std::function<double(const MeanOf&)>& function) const {
  const auto without = [&](std::size_t left_out) {
    return function([&](std::size_t series) {
      Block rest;
      for (std::size_t k = 0; k < blocks.size(); ++k) {
        if (k != left_out) rest = {rest.sum + blocks[k][series].sum, rest.weight + blocks[k][series].weight};
      }
      return rest.sum / rest.weight;
    });
  };
  const double value = without(blocks.size()), count = double(blocks.size());
  double squares = 0;
  for (std::size_t k = 0; k < blocks.size(); ++k) squares += std::pow(without(k) - value, 2);
  return {value, std::sqrt(squares * (count - 1) / count)};
}

}  // namespace forcelink
