// Where to look for a particle's neighbours.
//
// The box is cut into pencils along x, at least one range wide, and each pencil into short bins. Particles
// are sorted by bin, so the candidates in each of the nine pencils around a particle are one run of indices.
//
// A box with far more bins than particles is folded onto itself, 2^fold times along each axis. That keeps
// memory in step with the particles. It adds false candidates, which the test of distance throws out.
#pragma once

#include "physics/coordinates.hpp"

namespace forcelink {

/// Lengths are in units of the range: the longest cutoff, the skin, and a margin for rounding.
struct Grid {
  Triple<uint32_t> bins;
  Triple<int> fold;
  Matrix<float> anchor_to_range;
  float range_along_x;  ///< in units of a folded anchor's last bit
  /// The widths of a pencil, or 0 where the distance to the next pencil cannot be told that simply.
  float pencil_y, pencil_z;

  [[nodiscard]] FORCELINK_SHARED uint32_t bin_count() const { return bins.x * bins.y * bins.z; }

  /// The bin's index along one axis is in the upper half, and the place within it in the lower.
  static FORCELINK_SHARED uint64_t locate(uint32_t coordinate, int folds, uint32_t count) {
    return uint64_t{coordinate << folds} * count;
  }

  [[nodiscard]] FORCELINK_SHARED uint32_t bin_of(const Anchor& at) const {
    const auto pencil =
        uint32_t(locate(at.z, fold.z, bins.z) >> 32) * bins.y + uint32_t(locate(at.y, fold.y, bins.y) >> 32);
    return pencil * bins.x + uint32_t(locate(at.x, fold.x, bins.x) >> 32);
  }

  template <bool tilted>
  [[nodiscard]] FORCELINK_SHARED float distance_squared(const Anchor& a, const Anchor& b) const {
    const Triple<float> d = anchor_to_range.times<tilted>(difference(a, b));
    return dot(d, d);
  }

  /// Calls visit(begin, end) for runs of indices that hold every particle within the range of `at`, once.
  /// bin_starts has one element more than there are bins.
  template <class Visit>
  FORCELINK_SHARED void for_each_run(const Anchor& at, const uint32_t* bin_starts, Visit&& visit) const {
    const Across y{locate(at.y, fold.y, bins.y), bins.y, pencil_y};
    const Across z{locate(at.z, fold.z, bins.z), bins.z, pencil_z};
    const int64_t x = at.x << fold.x;
    const auto length = static_cast<int>(bins.x);
    for (int dz = z.first(); dz <= z.last(); ++dz) {
      for (int dy = y.first(); dy <= y.last(); ++dy) {
        const float left = 1 - z.gap_squared(dz) - y.gap_squared(dy);
        if (left <= 0) continue;
        const auto reach = static_cast<int64_t>(sqrtf(left) * range_along_x);
        auto low = static_cast<int>((x - reach) * length >> 32);
        const int width = static_cast<int>((x + reach) * length >> 32) - low + 1;
        if (low < 0) low += length;
        if (width >= length) low = 0;
        const uint32_t* pencil = bin_starts + (z.index(dz) * bins.y + y.index(dy)) * bins.x;
        // The second turn is for a run that crosses the boundary.
        for (int high = low + (width < length ? width : length); high > 0; high -= length, low = 0) {
          visit(pencil[low], pencil[high < length ? high : length]);
        }
      }
    }
  }

 private:
  /// The pencils to either side, along y or z. With fewer than three, none may come up twice.
  struct Across {
    uint64_t place;
    uint32_t count;
    float width;

    [[nodiscard]] FORCELINK_SHARED int first() const { return count >= 3 ? -1 : 0; }
    [[nodiscard]] FORCELINK_SHARED int last() const { return count >= 2 ? 1 : 0; }
    [[nodiscard]] FORCELINK_SHARED uint32_t index(int step) const {
      const uint32_t next = uint32_t(place >> 32) + step;
      return next == count ? 0 : next > count ? count - 1 : next;
    }
    [[nodiscard]] FORCELINK_SHARED float gap_squared(int step) const {
      const uint32_t to_edge = step < 0 ? uint32_t(place) : step > 0 ? ~uint32_t(place) : 0;
      const float gap = static_cast<float>(to_edge) * 0x1p-32F * width;
      return gap * gap;
    }
  };
};

/// Where a particle goes when its bin is put in order of id. The order then follows from the positions alone,
/// whichever thread came first. `bin` points to the bin's start and end in `binned_ranks`.
FORCELINK_SHARED uint32_t place_in_order(const uint32_t* binned_ranks, const uint32_t* bin, uint32_t rank) {
  uint32_t place = bin[0];
  for (uint32_t k = bin[0]; k < bin[1]; ++k) place += binned_ranks[k] < rank ? 1 : 0;
  return place;
}

/// Bit k of `near` stands for particle first + k. Clears one particle's, if it is among them.
FORCELINK_SHARED uint32_t without(uint32_t near, uint32_t first, uint32_t particle) {
  return particle - first < 32 ? near & ~(1U << (particle - first)) : near;
}

/// Clears those from `end` on, and the particle itself.
FORCELINK_SHARED uint32_t candidates_only(uint32_t near, uint32_t first, uint32_t end, uint32_t itself) {
  if (end - first < 32) near &= (1U << (end - first)) - 1;
  return without(near, first, itself);
}

}  // namespace forcelink
