// Finds the points near a position, in double precision and in any box. The analyses, the report and the
// random packing use it; the engine's neighbour search has its own grid.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "system/box.hpp"

namespace forcelink {

/// Cells are at least one range wide. They are hashed into buckets, so memory depends neither on the size of
/// the box nor on how far particles have gone along a non-periodic axis.
class CellList {
 public:
  /// An empty list, sized for `capacity` points. `range` must not exceed the least periodic width of the box.
  /// If it exceeds half that width, several images of one point may be in range.
  CellList(const Box& box, double range, std::size_t capacity);

  /// A list of the particles of `frame` that are `members`.
  CellList(const System& frame, const std::vector<bool>& members, double range);

  void add(const Vector& position, std::uint32_t index);

  /// Calls visit(index, distance_squared) for each point within the range of `position`.
  template <class Visit> void for_each_near(const Vector& position, Visit&& visit) const {
    search(position, [&](std::uint32_t index, double distance_squared) {
      visit(index, distance_squared);
      return false;
    });
  }

  [[nodiscard]] bool any_near(const Vector& position) const;

 private:
  static constexpr std::uint32_t none = UINT32_MAX;

  using Cell = std::array<int, 3>;
  struct Location {
    Triple<double> position;  ///< wrapped, from the box's origin
    Cell cell;
  };
  struct Point {
    Triple<double> position;
    std::uint64_t cell_key;
    std::uint32_t index;
    std::uint32_t next_in_bucket = none;
  };

  /// Stops, and returns true, at the first point in range for which stops(index, distance_squared) is true.
  template <class Stops> bool search(const Vector& position, Stops&& stops) const {
    const Location home = locate(position);
    // The position's own cell comes first, as it is the likeliest to end the search.
    for (const int x : {0, -1, 1}) {
      const Location in_plane = stepped(home, 0, x);
      for (const int y : {0, -1, 1}) {
        const Location in_row = stepped(in_plane, 1, y);
        for (const int z : {0, -1, 1}) {
          const auto [at, cell] = stepped(in_row, 2, z);
          const std::uint64_t key = key_of(cell);
          for (std::uint32_t k = buckets_[bucket_of(key)]; k != none; k = points_[k].next_in_bucket) {
            const Point& point = points_[k];
            const Triple<double> d = point.position - at;
            if (dot(d, d) < range_squared_ && point.cell_key == key && stops(point.index, dot(d, d)))
              return true;
          }
          if (box_.dimensions == 2) break;
        }
      }
    }
    return false;
  }

  [[nodiscard]] Point point_at(const Vector& position, std::uint32_t index) const;
  void put_in_bucket(std::size_t k);
  [[nodiscard]] Location locate(const Vector& position) const;

  /// Moves to the cell at `offset` along an axis, with the image of the position that lies beside that cell.
  [[nodiscard]] Location stepped(Location location, int axis, int offset) const {
    int& cell = location.cell[axis];
    cell += offset;
    if (box_.periodic[axis] && (cell < 0 || cell >= cells_per_edge_[axis])) {
      cell -= offset * static_cast<int>(cells_per_edge_[axis]);
      location.position += as_triple(box_.edges[axis]) * -offset;
    }
    return location;
  }

  static std::uint64_t key_of(const Cell& cell) {
    std::uint64_t key = 0;
    for (const int index : cell) key = key << 21 | static_cast<std::uint64_t>(index + (1 << 20));
    return key;
  }

  /// Only x and y are hashed. Neighbours along z get consecutive buckets, which saves cache misses.
  [[nodiscard]] std::size_t bucket_of(std::uint64_t key) const {
    constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
    return (((key >> 21) * golden_ratio >> hash_shift_) + key) & (buckets_.size() - 1);
  }

  Box box_;
  Matrix<double> inverse_;
  Vector cells_per_edge_{};  ///< a whole number along a periodic edge
  double range_squared_;
  std::vector<std::uint32_t> buckets_;  ///< the first point of each bucket; their number is a power of 2
  int hash_shift_;                      ///< leaves as many bits of a hash as the index of a bucket has
  std::vector<Point> points_;
};

}  // namespace forcelink
