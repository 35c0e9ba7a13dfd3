// Finds the members of a set that are near a point, in double precision and in any box.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "system/box.hpp"

namespace forcelink {

/// Cells are at least one range wide. They are hashed into about as many buckets as there are members, so
/// memory depends neither on the size of the box nor on how far particles have gone along an open axis.
class CellList {
 public:
  /// Up to half the least periodic width, no pair is met twice. `range` must not pass the whole width.
  CellList(const System& frame, const std::vector<bool>& members, double range);

  /// Calls visit(index, distance_squared) for each member within the range of `position`.
  template <class Visit> void for_each_near(const Vector& position, Visit&& visit) const {
    const Place place = locate(position);
    const int reach_z = box_.dimensions == 3 ? 1 : 0;
    for (int z = -reach_z; z <= reach_z; ++z) {
      for (int y = -1; y <= 1; ++y) {
        for (int x = -1; x <= 1; ++x) {
          const auto [at, cell] = seen_from_next_cell(place, {x, y, z});
          const std::uint64_t key = key_of(cell);
          const std::size_t bucket = bucket_of(key);
          for (std::uint32_t k = starts_[bucket]; k < starts_[bucket + 1]; ++k) {
            const Triple<double> d = entries_[k].position - at;
            if (dot(d, d) < range_squared_ && entries_[k].key == key) visit(entries_[k].index, dot(d, d));
          }
        }
      }
    }
  }

 private:
  using Cell = std::array<int, 3>;
  struct Place {
    Triple<double> position;  ///< wrapped, from the box's origin
    Cell cell;
  };
  struct Entry {
    Triple<double> position;
    std::uint64_t key;
    std::uint32_t index;
  };

  [[nodiscard]] Place locate(const Vector& position) const;
  /// The cell at `offset`, and the image of the position that lies beside it.
  [[nodiscard]] Place seen_from_next_cell(Place place, const Cell& offset) const;
  static std::uint64_t key_of(const Cell& cell);
  [[nodiscard]] std::size_t bucket_of(std::uint64_t key) const;

  Box box_;
  Matrix<double> inverse_;
  Vector cells_per_edge_{};  ///< a whole number along a periodic edge
  double range_squared_;
  std::vector<std::uint32_t> starts_;
  std::vector<Entry> entries_;
};

}  // namespace forcelink
