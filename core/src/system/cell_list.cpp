#include "system/cell_list.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

namespace forcelink {
namespace {

/// Three cell indices, with their signs, fit in a key. Farther cells are merged, which loses no pair.
constexpr double last_cell = 1 << 19;

/// Clamps a cell index. A position that has overflowed gives a NaN, which becomes `first`.
int cell_between(double cell, double first, double last) {
  return static_cast<int>(cell > first ? std::min(cell, last) : first);
}

}  // namespace

CellList::CellList(const Box& box, double range, std::size_t capacity)
    : box_(with_depth(box)),
      inverse_(inverse_edges(box_)),
      range_squared_(range * range),
      buckets_(std::bit_ceil(2 * capacity + 2), none),
      hash_shift_(64 - std::countr_zero(buckets_.size())) {
  const Vector width = widths(box_);
  for (int k = 0; k < box_.dimensions; ++k) {
    const double cells = std::min(width[k] / range, last_cell);
    cells_per_edge_[k] = box_.periodic[k] ? cell_between(cells, 1, last_cell) : cells;
  }
  points_.reserve(capacity);
}

CellList::CellList(const System& frame, const std::vector<bool>& members, double range)
    : CellList(frame.box, range, std::count(members.begin(), members.end(), true)) {
  const auto for_each_member = [&](auto&& use) {
    for (std::uint32_t i = 0; i < members.size(); ++i) {
      if (members[i]) use(point_at(frame.positions[i], i));
    }
  };
  // A counting sort puts the points of each bucket side by side in memory.
  std::vector<std::uint32_t> ends(buckets_.size());
  for_each_member([&](const Point& point) { ++ends[bucket_of(point.cell_key)]; });
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  points_.resize(ends.back());
  for_each_member([&](const Point& point) { points_[--ends[bucket_of(point.cell_key)]] = point; });
  for (std::size_t k = points_.size(); k > 0; --k) put_in_bucket(k - 1);
}

void CellList::add(const Vector& position, std::uint32_t index) {
  points_.push_back(point_at(position, index));
  put_in_bucket(points_.size() - 1);
}

bool CellList::any_near(const Vector& position) const {
  return search(position, [](std::uint32_t, double) { return true; });
}

CellList::Point CellList::point_at(const Vector& position, std::uint32_t index) const {
  const Location location = locate(position);
  return {location.position, key_of(location.cell), index};
}

void CellList::put_in_bucket(std::size_t k) {
  Point& point = points_[k];
  point.next_in_bucket = std::exchange(buckets_[bucket_of(point.cell_key)], static_cast<std::uint32_t>(k));
}

CellList::Location CellList::locate(const Vector& position) const {
  Location location{as_triple(position) - as_triple(box_.origin), {}};
  const Vector fraction = as_vector(inverse_.times(location.position));
  for (int k = 0; k < box_.dimensions; ++k) {
    const double cells = cells_per_edge_[k];
    if (box_.periodic[k]) {
      const double crossed = std::floor(fraction[k]);
      location.position += as_triple(box_.edges[k]) * -crossed;
      location.cell[k] = cell_between((fraction[k] - crossed) * cells, 0, cells - 1);
    } else {
      location.cell[k] = cell_between(std::floor(fraction[k] * cells), -last_cell, last_cell);
    }
  }
  return location;
}

}  // namespace forcelink
