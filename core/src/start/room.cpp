#include "start/room.hpp"

#include "start/arguments.hpp"

namespace forcelink {
namespace {

Vector box_lengths(const Space& space, std::uint64_t particle_count) {
  if (space.density && !space.lengths) {
    const double volume = volume_at(*space.density, static_cast<double>(particle_count));
    const double side = space.dimensions == 2 ? std::sqrt(volume) : std::cbrt(volume);
    return {side, side, side};
  }
  if (!space.lengths || space.density) throw ArgumentError("density", R"(give either this or "lengths")");
  for (int axis = 0; axis < space.dimensions; ++axis)
    expect_above_zero(fmt::format("lengths[{}]", axis), (*space.lengths)[axis]);
  return *space.lengths;
}

}  // namespace

Room::Room(const Space& space, std::uint64_t particle_count, double default_margin) {
  if (space.dimensions != 2 && space.dimensions != 3)
    throw ArgumentError("dimensions", fmt::format("must be 2 or 3, not {}", space.dimensions));
  const double margin = space.margin.value_or(default_margin);
  expect_zero_or_more("margin", margin);

  box_ = Box::rectangular(box_lengths(space, particle_count));
  box_.dimensions = space.dimensions;
  box_.periodic = space.periodic;
  if (space.dimensions == 2) box_.edges[2] = {0, 0, 1};  // so that positions can be wrapped
  if (!std::isnormal(box_.volume())) throw ArgumentError("lengths", "the volume is out of range");

  for (int axis = 0; axis < space.dimensions; ++axis) {
    corner_[axis] = space.periodic[axis] ? 0 : margin;
    lengths_[axis] = box_.edges[axis][axis] - 2 * corner_[axis];
    if (lengths_[axis] <= 0) {
      throw ArgumentError("margin", fmt::format("{:g} from each open face leaves no room in a length of {:g}",
                                                margin, box_.edges[axis][axis]));
    }
  }
}

Vector Room::point_at(const Vector& fractions) const {
  Vector point{};
  for (int axis = 0; axis < box_.dimensions; ++axis)
    point[axis] = corner_[axis] + lengths_[axis] * fractions[axis];
  return point;
}

Vector Room::random_point(Draws& draws) const {
  Vector fractions{};
  for (int axis = 0; axis < box_.dimensions; ++axis) fractions[axis] = draws.uniform();
  return point_at(fractions);
}

bool Room::holds(const Vector& point) const {
  for (int axis = 0; axis < box_.dimensions; ++axis) {
    const double depth = point[axis] - corner_[axis];
    if (!box_.periodic[axis] && (depth < 0 || depth > lengths_[axis])) return false;
  }
  return true;
}

}  // namespace forcelink
