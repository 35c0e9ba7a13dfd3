#include "plan/rigidity.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "physics/philox.hpp"
#include "physics/wiring.hpp"

namespace forcelink {
namespace {

constexpr std::size_t most_braced_pairs = 1000;

/// The pairs of a member that has no more than there are dimensions are independent of the rest. Returns
/// those that are left once such members have been taken away, again and again.
std::vector<HeldPair> braced_core(std::span<const HeldPair> pairs, const std::vector<bool>& is_frozen,
                                  int dimensions) {
  std::vector<int> degrees(is_frozen.size());
  for (const HeldPair& pair : pairs) ++degrees[pair.first], ++degrees[pair.second];
  std::vector<HeldPair> core(pairs.begin(), pairs.end());
  const auto is_loose = [&](std::uint32_t member) {
    return !is_frozen[member] && degrees[member] <= dimensions;
  };
  const auto take_if_loose = [&](const HeldPair& pair) {
    if (!is_loose(pair.first) && !is_loose(pair.second)) return false;
    --degrees[pair.first], --degrees[pair.second];
    return true;
  };
  while (std::erase_if(core, take_if_loose) > 0) std::ranges::reverse(core);
  return core;
}

/// By Gram-Schmidt.
std::size_t rank_of(std::vector<std::vector<double>> rows) {
  std::size_t rank = 0;
  const auto product = [](const std::vector<double>& a, const std::vector<double>& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const double squared = product(*row, *row);
    if (squared < 1e-16) continue;
    ++rank;
    for (auto later = row + 1; later != rows.end(); ++later) {
      const double part = product(*later, *row) / squared;
      for (std::size_t k = 0; k < row->size(); ++k) (*later)[k] -= part * (*row)[k];
    }
  }
  return rank;
}

}  // namespace

std::size_t count_independent(std::span<const HeldPair> pairs, const std::vector<bool>& is_frozen,
                              int dimensions) {
  const std::vector<HeldPair> core = braced_core(pairs, is_frozen, dimensions);
  if (core.size() > most_braced_pairs)
    throw InputError(
        fmt::format("constraints: {} of them brace one molecule, and the limit is {}; make it rigid instead",
                    core.size(), most_braced_pairs));

  // The gradients of the constraints have the same rank at nearly all positions, so random ones serve.
  std::map<std::uint32_t, std::size_t> columns;
  for (const HeldPair& pair : core) {
    for (const std::uint32_t member : {pair.first, pair.second}) columns.emplace(member, 3 * columns.size());
  }
  std::vector<std::vector<double>> rows;
  for (const HeldPair& pair : core) {
    const Triple<double> apart =
        normal_noise<double>(1, 0, pair.first) - normal_noise<double>(1, 0, pair.second);
    std::vector<double>& row = rows.emplace_back(3 * columns.size());
    for (int axis = 0; axis < dimensions; ++axis) {
      row[columns[pair.first] + axis] = is_frozen[pair.first] ? 0 : component(apart, axis);
      row[columns[pair.second] + axis] = is_frozen[pair.second] ? 0 : -component(apart, axis);
    }
  }
  return pairs.size() - core.size() + rank_of(std::move(rows));
}

}  // namespace forcelink
