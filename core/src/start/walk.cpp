#include "start/walk.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "system/box.hpp"

namespace forcelink {
namespace {

using Direction = Triple<double>;

Direction normalised(const Direction& v) { return v * (1 / std::sqrt(dot(v, v))); }

/// Uniform over the directions whose cosine with `ahead` is `least_cosine` or more.
Direction turn(const Direction& ahead, double least_cosine, int dimensions, Draws& draws) {
  if (dimensions == 2) {
    const double angle = std::acos(least_cosine) * draws.between(-1, 1);
    return ahead * std::cos(angle) + Direction{-ahead.y, ahead.x, 0} * std::sin(angle);
  }
  const double cosine = draws.between(least_cosine, 1);
  const double azimuth = 2 * std::numbers::pi * draws.uniform();
  const Direction left =
      normalised(cross(ahead, std::abs(ahead.x) < 0.5 ? Direction{1, 0, 0} : Direction{0, 1, 0}));
  const Direction sideways = left * std::cos(azimuth) + cross(ahead, left) * std::sin(azimuth);
  return ahead * cosine + sideways * std::sqrt(std::max(0.0, 1 - cosine * cosine));
}

Vector next_bead(const std::vector<Vector>& beads, const ChainKind& kind, const Room& room, Draws& draws) {
  if (beads.empty()) return room.random_point(draws);
  const Triple<double> last = as_triple(beads.back());
  Direction ahead{1, 0, 0};
  double least_cosine = -1;
  if (beads.size() > 1) {
    ahead = normalised(last - as_triple(beads[beads.size() - 2]));
    // Two bonds of length b span b sqrt(2 + 2 cos), for the cosine between their directions.
    least_cosine = std::pow(kind.min_second_distance / kind.bond_length, 2) / 2 - 1;
  }
  return as_vector(last + turn(ahead, least_cosine, room.box().dimensions, draws) * kind.bond_length);
}

}  // namespace

std::optional<std::vector<Vector>> random_walk(const ChainKind& kind, std::size_t bead_count,
                                               const Room& room, Draws draws) {
  constexpr int misses_before_retreat = 20;
  std::vector<Vector> beads;
  int misses = 0;
  std::uint64_t longest = 0;
  for (std::uint64_t tries = 0; beads.size() < bead_count; ++tries) {
    // The limit on tries grows only with progress, so a chain that cannot fit is given up early, however long
    // it is.
    longest = std::max<std::uint64_t>(longest, beads.size());
    if (tries == 1000 * (longest + 1000)) return std::nullopt;
    if (const Vector bead = next_bead(beads, kind, room, draws); room.holds(bead)) {
      beads.push_back(bead);
      misses = 0;
    } else if (++misses == misses_before_retreat) {
      // The chain is stuck at a non-periodic face. A stiffer chain must retreat further to bend away, so the
      // length of the retreat is drawn from a scale-free distribution.
      beads.resize(beads.size() - std::min(beads.size(), static_cast<std::size_t>(1 / draws.uniform())));
      misses = 0;
    }
  }
  return beads;
}

}  // namespace forcelink
