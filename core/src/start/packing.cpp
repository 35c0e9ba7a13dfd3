// Random sequential addition.
#include <algorithm>
#include <limits>
#include <numbers>

#include <forcelink/start.hpp>

#include "start/arguments.hpp"
#include "start/mixture.hpp"
#include "start/noise_stream.hpp"
#include "start/room.hpp"
#include "system/box.hpp"

namespace forcelink {
namespace {

/// Points in a room, in bins so that those near a place are found in constant time.
class BinnedPoints {
 public:
  BinnedPoints(const Room& room, std::uint64_t capacity, double reach) : room_(room), reach_(reach) {
    // Bins are at least `reach` wide, and wider where there would be many more of them than points.
    Vector bins{};
    for (double width = std::max(reach, std::numeric_limits<double>::min());; width *= 1.25) {
      for (std::size_t axis = 0; axis < 3; ++axis)
        bins[axis] = std::max(1.0, std::floor(room.lengths()[axis] / width));
      if (bins[0] * bins[1] * bins[2] <= 2 * static_cast<double>(capacity)) break;
    }
    for (std::size_t axis = 0; axis < 3; ++axis) bins_[axis] = static_cast<std::int64_t>(bins[axis]);
    last_in_bin_.assign(bins_[0] * bins_[1] * bins_[2], none);
    entries_.reserve(capacity);
  }

  void add(const Vector& point) {
    std::uint32_t& last = last_in_bin_[index_of(bin_of(point))];
    entries_.push_back({point, last});
    last = static_cast<std::uint32_t>(entries_.size() - 1);
  }

  [[nodiscard]] bool any_in_reach(const Vector& point) const {
    const Bin home = bin_of(point);
    // The point's own bin comes first, as it is the likeliest to end the search.
    for (const int z : {0, -1, 1}) {
      for (const int y : {0, -1, 1}) {
        for (const int x : {0, -1, 1}) {
          if (any_in_reach(point, {home[0] + x, home[1] + y, home[2] + z})) return true;
        }
      }
      if (bins_[2] == 1) break;
    }
    return false;
  }

 private:
  using Bin = std::array<std::int64_t, 3>;
  static constexpr std::uint32_t none = UINT32_MAX;

  struct Entry {
    Vector point;
    std::uint32_t previous_in_bin;
  };

  [[nodiscard]] Bin bin_of(const Vector& point) const {
    Bin bin{};
    for (int axis = 0; axis < room_.box().dimensions; ++axis) {
      const double fraction = (point[axis] - room_.corner()[axis]) / room_.lengths()[axis];
      bin[axis] =
          std::min(static_cast<std::int64_t>(fraction * static_cast<double>(bins_[axis])), bins_[axis] - 1);
    }
    return bin;
  }

  /// Bins wrap around on open axes too, which does no harm as distances do not.
  [[nodiscard]] std::size_t index_of(Bin bin) const {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (bin[axis] < 0) bin[axis] = bins_[axis] - 1;
      if (bin[axis] == bins_[axis]) bin[axis] = 0;
    }
    return (bin[2] * bins_[1] + bin[1]) * bins_[0] + bin[0];
  }

  [[nodiscard]] bool any_in_reach(const Vector& point, const Bin& bin) const {
    for (std::uint32_t k = last_in_bin_[index_of(bin)]; k != none; k = entries_[k].previous_in_bin) {
      double squared = 0;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        double apart = std::abs(point[axis] - entries_[k].point[axis]);
        if (room_.box().periodic[axis]) apart = std::min(apart, room_.lengths()[axis] - apart);
        squared += apart * apart;
      }
      if (squared < reach_ * reach_) return true;
    }
    return false;
  }

  const Room& room_;
  double reach_;
  Bin bins_{};
  std::vector<std::uint32_t> last_in_bin_;
  std::vector<Entry> entries_;
};

/// Spheres that are added at random jam when they fill 38.4% of space, and discs at 54.7%. The number of
/// tries grows without bound on the way there, so we stop a little short.
void check_filling(const Room& room, std::uint64_t count, double diameter) {
  const bool flat = room.box().dimensions == 2;
  if (diameter > least_width(room.box())) {
    throw ArgumentError("min_distance", fmt::format("{:g} is more than the box's length of {:g}", diameter,
                                                    least_width(room.box())));
  }
  double filled = static_cast<double>(count) * std::numbers::pi / (flat ? 4 : 6);
  for (int axis = 0; axis < room.box().dimensions; ++axis)
    filled *= diameter / (room.lengths()[axis] + (room.box().periodic[axis] ? 0 : diameter));
  const double limit = flat ? 0.52 : 0.35;
  if (count > 1 && filled > limit) {
    throw ArgumentError(
        "min_distance",
        fmt::format("{} of diameter {:g} would fill {:.1f}% of the space, and the limit of a random "
                    "packing is {:.0f}%; lower it or the density, or start from a lattice",
                    flat ? "discs" : "spheres", diameter, 100 * filled, 100 * limit));
  }
}

std::vector<Vector> scatter(const Room& room, const Packing& packing) {
  std::optional<BinnedPoints> placed;
  if (packing.min_distance > 0) placed.emplace(room, packing.count, packing.min_distance);
  std::vector<Vector> positions;
  positions.reserve(packing.count);
  // A small or thin box can jam below the limit. At the limit, a large one needs a few hundred for each
  // particle.
  std::uint64_t tries_left = 1000 * (packing.count + 1000);
  Draws draws(stream_key(packing.seed, Purpose::initial_positions), 0);
  while (positions.size() < packing.count) {
    if (tries_left-- == 0) {
      throw ArgumentError("min_distance",
                          fmt::format("there was room for only {} of the {} particles; lower it or "
                                      "the density, or start from a lattice",
                                      positions.size(), packing.count));
    }
    const Vector point = room.random_point(draws);
    if (placed && placed->any_in_reach(point)) continue;
    if (placed) placed->add(point);
    positions.push_back(point);
  }
  return positions;
}

}  // namespace

System make_packing(const Packing& packing, Units units) {
  if (packing.count == 0) throw ArgumentError("random", "there must be at least 1 particle");
  if (packing.count > max_particles) {
    throw ArgumentError(
        "random", fmt::format("{} particles are too many: the limit is {}", packing.count, max_particles));
  }
  expect_zero_or_more("min_distance", packing.min_distance);
  const Room room(packing.space, packing.count, packing.min_distance);
  check_filling(room, packing.count, packing.min_distance);

  System system{.box = room.box(), .positions = scatter(room, packing), .units = units};
  mix_types(system, packing.types, packing.seed, packing.count);
  return marked_as_generated(std::move(system));
}

}  // namespace forcelink
