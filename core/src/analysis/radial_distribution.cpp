#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/format.h>
#include <forcelink/analysis.hpp>
#include <forcelink/error.hpp>

#include "analysis/frame.hpp"
#include "analysis/radial_frame.hpp"
#include "physics/philox.hpp"
#include "system/box.hpp"
#include "system/cell_list.hpp"

namespace forcelink {
namespace {

/// All members, or a random one from each of max_centers equal parts of their list. Each is as likely as any
/// other, whatever their order.
std::vector<std::uint32_t> choose_centers(const std::vector<std::uint32_t>& all, std::uint64_t frame) {
  constexpr std::size_t size = RadialDistribution::max_centers;
  if (all.size() <= size) return all;
  std::vector<std::uint32_t> sample(size);
  for (std::uint32_t k = 0; k < size; ++k) {
    const RandomBits bits = philox(frame, {k, 0, 0, 0});
    sample[k] = all[(k * all.size() + (std::uint64_t{bits.a} << 32 | bits.b) % all.size()) / size];
  }
  return sample;
}

}  // namespace

RadialDistribution::RadialDistribution(std::vector<bool> first, std::vector<bool> second, double range,
                                       std::size_t bins)
    : first_(std::move(first)), second_(std::move(second)), range_(range) {
  if (!(range > 0) || !std::isnormal(range * range * range))
    throw ArgumentError("range", fmt::format("must be a positive length, not {}", range));
  if (bins < 1 || bins > max_bins)
    throw ArgumentError("bins", fmt::format("must be from 1 to {}, not {}", max_bins, bins));
  if (first_.size() != second_.size()) {
    throw ArgumentError("pairs",
                        fmt::format("one set is from a system of {} particles, the other from one of {}",
                                    first_.size(), second_.size()));
  }
  if (count_members("pairs", first_) * count_members("pairs", second_) == 1 && first_ == second_)
    throw ArgumentError("pairs", "the sets hold only one particle");
  state_.pairs.resize(bins);
  state_.centers.resize(bins);
  state_.ideal.resize(bins);
}

RadialSets::RadialSets(const std::vector<bool>& of_first, std::vector<bool> of_second)
    : second(std::move(of_second)), second_size(std::ranges::count(second, true)) {
  for (std::uint32_t i = 0; i < of_first.size(); ++i) {
    if (of_first[i]) first.push_back(i);
  }
}

void add_radial_frame(RadialDistribution::State& state, const RadialSets& sets, double range, const Box& box,
                      const CountPairs& count_pairs) {
  const double bin_width = range / static_cast<double>(state.pairs.size());
  // The margin keeps the last bin of a range that is half the width but for rounding.
  const double reach = std::min(range, least_width(with_depth(box)) / 2);
  const auto bins = static_cast<std::size_t>(reach / bin_width * (1 + 1e-12));

  const std::vector<std::uint32_t> centers = choose_centers(sets.first, state.frames++);
  if (bins == 0) return;
  count_pairs(centers, reach, bin_width, std::span(state.pairs).first(bins));
  std::uint64_t possible_pairs = 0;
  for (const std::uint32_t center : centers)
    possible_pairs += sets.second_size - (sets.second[center] ? 1 : 0);

  const double pair_density = static_cast<double>(possible_pairs) / box.volume();
  const auto inside = [&](std::size_t bin) {
    return ball_volume(static_cast<double>(bin) * bin_width, box.dimensions);
  };
  for (std::size_t bin = 0; bin < bins; ++bin) {
    state.centers[bin] += centers.size();
    state.ideal[bin] += pair_density * (inside(bin + 1) - inside(bin));
  }
}

void RadialDistribution::add(const System& frame) {
  check_frame(frame, first_.size());
  const auto count_pairs = [&](const std::vector<std::uint32_t>& centers, double reach, double bin_width,
                               std::span<std::uint64_t> pairs) {
    const CellList cells(frame, second_, reach);
    for (const std::uint32_t center : centers) {
      cells.for_each_near(frame.positions[center], [&](std::uint32_t other, double distance_squared) {
        const auto bin = static_cast<std::size_t>(std::sqrt(distance_squared) / bin_width);
        if (other != center && bin < pairs.size()) ++pairs[bin];
      });
    }
  };
  add_radial_frame(state_, {first_, second_}, range_, frame.box, count_pairs);
}

std::vector<RadialBin> RadialDistribution::result() const {
  std::vector<RadialBin> bins;
  double neighbors = 0;
  for (std::size_t k = 0; k < state_.pairs.size() && state_.centers[k] > 0; ++k) {
    const auto pairs = static_cast<double>(state_.pairs[k]);
    neighbors += pairs / static_cast<double>(state_.centers[k]);
    bins.push_back({static_cast<double>(2 * k + 1) * range_ / static_cast<double>(2 * state_.pairs.size()),
                    pairs / state_.ideal[k], neighbors});
  }
  return bins;
}

void RadialDistribution::restore(State state) {
  const std::size_t bins = state_.pairs.size();
  for (const std::size_t size : {state.pairs.size(), state.centers.size(), state.ideal.size()}) {
    if (size != bins) throw InputError(fmt::format("the saved g(r) has {} bins, not {}", size, bins));
  }
  state_ = std::move(state);
}

}  // namespace forcelink
