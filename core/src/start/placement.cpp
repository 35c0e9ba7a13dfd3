// The centres go on the sites of a lattice, since adding them anywhere would jam long before a liquid's
// density. The largest shapes go first. If they cover too many sites, all starts again on a finer lattice.
#include "start/placement.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>

#include "start/arguments.hpp"
#include "start/copies.hpp"
#include "start/distributions.hpp"
#include "system/cell_list.hpp"

namespace forcelink {
namespace {

constexpr int most_lattices = 8;
constexpr int rotations_per_site = 100;

/// The sites of a cell, in fractions of its edges.
using SiteBasis = std::vector<Vector>;

/// The fewest cells along each axis that make `wanted` or more, and are as near to cubes as can be.
Vector cells_for(double wanted, const Room& room) {
  const int dimensions = room.box().dimensions;
  const Vector& lengths = room.lengths();
  Vector cells{1, 1, 1};
  while (cells[0] * cells[1] * cells[2] < wanted) {
    int widest = 0;
    for (int axis = 1; axis < dimensions; ++axis) {
      if (lengths[axis] / cells[axis] > lengths[widest] / cells[widest]) widest = axis;
    }
    ++cells[widest];
  }
  return cells;
}

double site_spacing(const SiteBasis& basis, const Vector& cells, const Room& room) {
  const Vector& lengths = room.lengths();
  const Triple<double> cell{lengths[0] / cells[0], lengths[1] / cells[1], lengths[2] / cells[2]};
  double least = std::min({cell.x, cell.y, room.box().dimensions == 3 ? cell.z : cell.x});
  for (std::size_t k = 1; k < basis.size(); ++k) least = std::min(least, norm(as_triple(basis[k]) * cell));
  return least;
}

/// At least `wanted`, in a random order, of the simple, body-centred or face-centred lattice that keeps them
/// furthest apart.
std::vector<Vector> shuffled_sites(double wanted, const Room& room, Draws& draws) {
  const bool is_flat = room.box().dimensions == 2;
  std::vector<SiteBasis> bases = {{{0, 0, 0}}, {{0, 0, 0}, {0.5, 0.5, is_flat ? 0 : 0.5}}};
  if (!is_flat) bases.push_back({{0, 0, 0}, {0.5, 0.5, 0}, {0.5, 0, 0.5}, {0, 0.5, 0.5}});
  const auto cells_of = [&](const SiteBasis& basis) {
    return cells_for(wanted / double(basis.size()), room);
  };
  const SiteBasis& basis = *std::ranges::max_element(
      bases, {}, [&](const SiteBasis& any) { return site_spacing(any, cells_of(any), room); });
  const Vector cells = cells_of(basis);
  const double inset = basis.size() == 1 ? 0.5 : 0.25;  // centres the layers between open faces

  std::vector<Vector> sites;
  for_each_copy({std::uint64_t(cells[0]), std::uint64_t(cells[1]), std::uint64_t(cells[2])},
                [&](const ImageShift& cell) {
                  for (Vector fractions : basis) {
                    for (std::size_t axis = 0; axis < 3; ++axis)
                      fractions[axis] = (double(cell[axis]) + fractions[axis] + inset) / cells[axis];
                    sites.push_back(room.point_at(fractions));
                  }
                });
  for (std::size_t k = sites.size(); k > 1; --k) std::swap(sites[k - 1], sites[draws.below(k)]);
  return sites;
}

double radius_of(const Shape& shape) {
  double radius = 0;
  for (const Triple<double>& offset : shape.offsets) radius = std::max(radius, norm(offset));
  return radius;
}

/// One attempt, on one lattice.
class Placer {
 public:
  Placer(const Room& room, double min_distance, std::uint64_t particles, double sites, Draws draws)
      : room_(room), min_distance_(min_distance), draws_(draws), sites_(shuffled_sites(sites, room, draws_)) {
    if (min_distance > 0) placed_.emplace(room.box(), min_distance, particles);
  }

  /// As many of the shape's copies as there is room for.
  std::vector<ShapePlacement> place(const Shape& shape) {
    const double radius = radius_of(shape);
    const bool spans_box = placed_ && 2 * radius + min_distance_ > least_width(room_.box());
    std::vector<ShapePlacement> placements;
    for (std::size_t k = taken_; k < sites_.size() && placements.size() < shape.count; ++k) {
      for (int tries = radius > 0 ? rotations_per_site : 1; tries > 0; --tries) {
        const ShapePlacement tried{as_triple(sites_[k]),
                                   formats::Quaternion::of(draw_orientation(draws_, room_.box().dimensions))};
        if (!is_clear(shape, tried) || (spans_box && meets_own_image(shape, tried))) continue;
        for (const Triple<double>& offset : shape.offsets) {
          if (placed_) placed_->add(tried.position_of(offset), 0);
        }
        placements.push_back(tried);
        std::swap(sites_[k], sites_[taken_++]);
        break;
      }
    }
    return placements;
  }

  [[nodiscard]] double site_count() const { return double(sites_.size()); }

 private:
  [[nodiscard]] bool is_clear(const Shape& shape, const ShapePlacement& placement) const {
    return std::ranges::all_of(shape.offsets, [&](const Triple<double>& offset) {
      const Vector position = placement.position_of(offset);
      return room_.holds(position) && !(placed_ && placed_->any_near(position));
    });
  }

  [[nodiscard]] bool meets_own_image(const Shape& shape, const ShapePlacement& placement) const {
    CellList own(room_.box(), min_distance_, shape.offsets.size());
    bool meets = false;
    for (std::uint32_t i = 0; i < shape.offsets.size() && !meets; ++i) {
      const Vector position = placement.position_of(shape.offsets[i]);
      own.for_each_near(position, [&](std::uint32_t j, double distance_squared) {
        const double within_shape = norm(shape.offsets[i] - shape.offsets[j]);
        meets |= std::abs(std::sqrt(distance_squared) - within_shape) > 1e-6 * min_distance_;
      });
      own.add(position, i);
    }
    return meets;
  }

  const Room& room_;
  double min_distance_;
  Draws draws_;
  std::vector<Vector> sites_;  ///< the first `taken_` have a copy
  std::size_t taken_ = 0;
  std::optional<CellList> placed_;
};

/// Refuses what no arrangement can do: one particle of each copy is a sphere that overlaps no other.
void check_close_packing(const Room& room, double copies, double diameter) {
  const Box& box = room.box();
  if (diameter > least_width(box)) {
    throw ArgumentError("min_distance", fmt::format("{:g} is more than the box's length of {:g}", diameter,
                                                    least_width(box)));
  }
  double volume = 1;
  for (int axis = 0; axis < box.dimensions; ++axis)
    volume *= room.lengths()[axis] + (box.periodic[axis] ? 0 : diameter);
  const double filled = copies * ball_volume(diameter / 2, box.dimensions) / volume;
  if (copies > 1 && filled > (box.dimensions == 2 ? 0.907 : 0.741)) {
    throw ArgumentError(
        "molecules", fmt::format(R"(they are too dense: spheres of the "min_distance", {:g}, one for each )"
                                 "molecule, would fill {:.0f}% of the space. Make the box larger or "
                                 R"("min_distance" less; "density" counts particles, not mass)",
                                 diameter, 100 * filled));
  }
}

}  // namespace

std::vector<std::vector<ShapePlacement>> place_shapes(const std::vector<Shape>& shapes, const Room& room,
                                                      double min_distance, std::uint64_t seed) {
  std::uint64_t copies = 0, particles = 0;
  for (const Shape& shape : shapes) {
    copies += shape.count;
    particles += shape.count * shape.offsets.size();
  }
  check_close_packing(room, double(copies), min_distance);
  std::vector<std::size_t> order(shapes.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t k) { return radius_of(shapes[k]); });

  std::vector<std::vector<ShapePlacement>> placements(shapes.size());
  std::size_t short_kind = 0;
  std::uint64_t most_placed = 0, most_of_kind = 0;
  const double most_sites = 4 * double(copies) + 1000;
  double sites = double(copies);
  for (int attempt = 0; attempt < most_lattices && sites <= most_sites; ++attempt) {
    Placer placer(room, min_distance, particles, sites,
                  Draws(stream_key(seed, Purpose::initial_positions), attempt));
    std::uint64_t placed = 0;
    for (const std::size_t k : order) {
      placements[k] = placer.place(shapes[k]);
      placed += placements[k].size();
      if (placements[k].size() == shapes[k].count) continue;
      if (placed >= most_placed) {
        most_placed = placed;
        short_kind = k;
        most_of_kind = placements[k].size();
      }
      break;
    }
    if (placed == copies) return placements;
    sites = placer.site_count() * std::clamp(double(copies) / double(placed + 1), 1.05, 2.0) + 8;
  }
  throw ArgumentError(
      fmt::format("molecules[{}]", short_kind),
      fmt::format(
          R"(there was room for only {} of the {}, with a "min_distance" of {:g}; lower that, or make )"
          R"(the box larger and shrink it with a stage's "box")",
          most_of_kind, shapes[short_kind].count, min_distance));
}

}  // namespace forcelink
