// Where to look for a particle's neighbours.
//
// The box is cut into pencils along x, at least one range wide, and each pencil into short bins. Particles
// are sorted by bin, so the candidates in each of the nine pencils around a particle are one run of indices.
//
// A box with far more bins than particles is folded onto itself, 2^fold times along each axis. That keeps
// memory in step with the particles. It adds false candidates, which the test of distance throws out.
//
// Where cutoffs differ widely, particles are sorted first into levels, each with a grid to suit its own. A
// small particle then never looks through a large volume for other small ones.
//
// Ghosts are sorted into a second copy of all the bins.
#pragma once

#include "physics/region.hpp"

namespace forcelink {

/// One of several searches for the same particle, which take its pencils in turn.
struct SearchShare {
  uint32_t index = 0, count = 1;
};

/// Lengths are in units of the longest range: the longest cutoff, the skin, and a margin for rounding.
struct Grid {
  Triple<uint32_t> bins;
  Triple<int> fold;
  uint32_t first_bin;
  float range_along_x;       ///< in units of a folded reference position's last bit
  float pencil_y, pencil_z;  ///< widths
  bool is_orthogonal;        ///< if not, the distance to a pencil cannot be told simply

  [[nodiscard]] FORCELINK_SHARED uint32_t end_bin() const { return first_bin + bins.x * bins.y * bins.z; }

  /// The bin's index along one axis is in the upper half, and the place within it in the lower.
  static FORCELINK_SHARED uint64_t locate(uint32_t coordinate, int folds, uint32_t count) {
    return uint64_t{coordinate << folds} * count;
  }

  [[nodiscard]] FORCELINK_SHARED uint32_t bin_of(const ReferencePosition& at) const {
    const auto pencil =
        uint32_t(locate(at.z, fold.z, bins.z) >> 32) * bins.y + uint32_t(locate(at.y, fold.y, bins.y) >> 32);
    return first_bin + pencil * bins.x + uint32_t(locate(at.x, fold.x, bins.x) >> 32);
  }

  /// Calls visit(begin, end) for runs of indices that hold each of its particles within `range` of `at`,
  /// once. Unless it is `wide`, the range does not pass the next pencil. bin_starts has one element more than
  /// there are bins.
  template <bool wide, class Visit>
  FORCELINK_SHARED void for_each_run(const ReferencePosition& at, float range, const uint32_t* bin_starts,
                                     SearchShare share, Visit&& visit) const {
    for_each_run<wide>(at, range, is_orthogonal, 0, bin_starts, share, visit);
  }

  /// Likewise for all of the pencil that `at` is in, up to `along` to either side of it. That is in units of
  /// a folded reference position's last bit.
  template <class Visit>
  FORCELINK_SHARED void for_each_run_along(const ReferencePosition& at, int64_t along, float range,
                                           const uint32_t* bin_starts, Visit&& visit) const {
    for_each_run<true>(at, range, false, along, bin_starts, {}, visit);
  }

 private:
  template <bool wide, class Visit>
  FORCELINK_SHARED void for_each_run(const ReferencePosition& at, float range, bool is_round, int64_t along,
                                     const uint32_t* bin_starts, SearchShare share, Visit&& visit) const {
    const Across y(locate(at.y, fold.y, bins.y), bins.y, wide ? int(ceilf(range / pencil_y)) : 1,
                   is_round ? pencil_y : 0);
    const Across z(locate(at.z, fold.z, bins.z), bins.z, wide ? int(ceilf(range / pencil_z)) : 1,
                   is_round ? pencil_z : 0);
    const int64_t x = at.x << fold.x;
    const auto length = static_cast<int>(bins.x);
    uint32_t turn = 0;
    for (int dz = z.first; dz <= z.last; ++dz) {
      for (int dy = y.first; dy <= y.last; ++dy) {
        if (turn++ % share.count != share.index) continue;
        const float left = range * range - z.gap_squared(dz) - y.gap_squared(dy);
        if (left <= 0) continue;
        const float length_along = sqrtf(left) * range_along_x;
        const auto reach = static_cast<int64_t>(length_along < 0x1p32F ? length_along : 0x1p32F) + along;
        auto low = static_cast<int>((x - reach) * length >> 32);
        const int width = static_cast<int>((x + reach) * length >> 32) - low + 1;
        if (low < 0) low += length;
        if (width >= length) low = 0;
        const uint32_t* pencil = bin_starts + (first_bin + (z.index(dz) * bins.y + y.index(dy)) * bins.x);
        // The second turn is for a run that crosses the boundary.
        for (int high = low + (width < length ? width : length); high > 0; high -= length, low = 0) {
          visit(pencil[low], pencil[high < length ? high : length]);
        }
      }
    }
  }

  /// The pencils up to `steps` to either side, along y or z. If that is all the way round, none may come up
  /// twice.
  struct Across {
    FORCELINK_SHARED Across(uint64_t of_place, uint32_t of_count, int steps, float of_width)
        : place(of_place), count(of_count), first(-steps), last(steps), width(of_width) {
      if (count > 2 * uint32_t(steps)) return;
      last = int(count / 2);
      first = last + 1 - int(count);
      width = 0;
    }

    uint64_t place;
    uint32_t count;
    int first, last;
    float width;

    [[nodiscard]] FORCELINK_SHARED uint32_t index(int step) const {
      const int next = int(place >> 32) + step;
      return next < 0 ? next + count : uint32_t(next) >= count ? next - count : next;
    }
    [[nodiscard]] FORCELINK_SHARED float gap_squared(int step) const {
      if (step == 0) return 0;
      const float to_edge = static_cast<float>(step < 0 ? uint32_t(place) : ~uint32_t(place)) * 0x1p-32F;
      const float gap = (to_edge + static_cast<float>((step < 0 ? -step : step) - 1)) * width;
      return gap * gap;
    }
  };
};

inline constexpr int max_levels = 6;

struct Grids {
  Grid levels[max_levels];
  uint32_t level_count, class_count;
  Matrix<float> reference_to_range;

  /// For each class: its level, its longest range towards each level, and its squared range towards each
  /// class. Null if every range is 1.
  const float* table;

  [[nodiscard]] FORCELINK_SHARED uint32_t bin_count() const { return levels[level_count - 1].end_bin(); }

  [[nodiscard]] FORCELINK_SHARED const float* row(const ReferencePosition& at) const {
    return table + at.particle_class * (1 + level_count + class_count);
  }

  [[nodiscard]] FORCELINK_SHARED const float* ranges_squared(const ReferencePosition& at) const {
    return row(at) + 1 + level_count;
  }

  [[nodiscard]] FORCELINK_SHARED uint32_t bin_of(const ReferencePosition& at) const {
    return level_count > 1 ? levels[int(*row(at))].bin_of(at) : levels[0].bin_of(at);
  }

  /// For particle i of a sort.
  [[nodiscard]] FORCELINK_SHARED uint32_t bin_of(const ReferencePosition& at, uint32_t i,
                                                 const Census& census) const {
    if (i >= census.held) return bin_count() + bin_of(at);
    return census.region.contains(at) ? bin_of(at) : absent;
  }

  /// Calls visit(begin, end) for runs of indices that hold every particle within range of `at`, once.
  template <bool one_range, class Visit>
  FORCELINK_SHARED void for_each_run(const ReferencePosition& at, const uint32_t* bin_starts,
                                     SearchShare share, Visit&& visit) const {
    if constexpr (one_range) {
      levels[0].for_each_run<false>(at, 1, bin_starts, share, visit);
    } else {
      for (uint32_t level = 0; level < level_count; ++level)
        levels[level].for_each_run<true>(at, row(at)[1 + level], bin_starts, share, visit);
    }
  }

  /// Likewise with any ghosts, of which none is in range of the `interior`.
  template <bool one_range, class Visit>
  FORCELINK_SHARED void for_each_run(const ReferencePosition& at, const uint32_t* bin_starts,
                                     const Region& interior, SearchShare share, Visit&& visit) const {
    const uint32_t end = interior.contains(at) ? 1 : bin_count() + 1;
    for (uint32_t first = 0; first < end; first += bin_count())
      for_each_run<one_range>(at, bin_starts + first, share, visit);
  }
};

template <bool tilted>
FORCELINK_SHARED float distance_squared(const Matrix<float>& reference_to_range, const ReferencePosition& a,
                                        const ReferencePosition& b) {
  const Triple<float> d = reference_to_range.times<tilted>(difference(a, b));
  return dot(d, d);
}

/// Where a particle goes when its bin is put in order of id. The order then follows from the positions alone,
/// whichever thread came first. `bin` points to the bin's start and end in `binned_ordinals`.
FORCELINK_SHARED uint32_t place_in_order(const uint32_t* binned_ordinals, const uint32_t* bin,
                                         uint32_t ordinal) {
  uint32_t place = bin[0];
  for (uint32_t k = bin[0]; k < bin[1]; ++k) place += binned_ordinals[k] < ordinal ? 1 : 0;
  return place;
}

/// Bit k of `in_range` stands for particle first + k. Clears one particle's, if it is among them.
FORCELINK_SHARED uint32_t without(uint32_t in_range, uint32_t first, uint32_t particle) {
  return particle - first < 32 ? in_range & ~(1U << (particle - first)) : in_range;
}

/// Clears those from `end` on, and the particle itself.
FORCELINK_SHARED uint32_t candidates_only(uint32_t in_range, uint32_t first, uint32_t end, uint32_t itself) {
  if (end - first < 32) in_range &= (1U << (end - first)) - 1;
  return without(in_range, first, itself);
}

}  // namespace forcelink
