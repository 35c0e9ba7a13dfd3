// Random sequential addition.
#include <numbers>
#include <optional>

#include <forcelink/start.hpp>

#include "start/arguments.hpp"
#include "start/mixture.hpp"
#include "start/noise_stream.hpp"
#include "start/room.hpp"
#include "system/box.hpp"
#include "system/cell_list.hpp"

namespace forcelink {
namespace {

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
  std::optional<CellList> placed;
  if (packing.min_distance > 0) placed.emplace(room.box(), packing.min_distance, packing.count);
  std::vector<Vector> positions;
  positions.reserve(packing.count);
  // A small or thin box can jam below the filling limit. At that limit, a large box needs a few hundred tries
  // for each particle.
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
    if (placed && placed->any_near(point)) continue;
    if (placed) placed->add(point, static_cast<std::uint32_t>(positions.size()));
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
