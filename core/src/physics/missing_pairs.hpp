// Keeps a list beyond the step at which a particle passes half the skin.
//
// Such a particle is a *stray*. Of a pair that is within its cutoff and not in the list, the one that has
// moved further is a stray. As long as it has not passed the whole skin, the other's reference position is
// within range of where it is now. So a search around each stray proves that the list is still whole, or
// finds that it is not.
#pragma once

#include "physics/grid.hpp"

namespace forcelink {

/// In units of the longest range.
struct ListMargins {
  float skin;
  float rounding;  ///< the most by which a distance between reference positions can be wrong
};

struct Stray {
  ReferencePosition now, reference;

  /// Calls visit(begin, end) for runs of indices that hold any partner which has moved no further than it
  /// has.
  template <bool one_range, class Visit>
  FORCELINK_SHARED void for_each_run(const Grids& grids, const ListMargins& margins,
                                     const uint32_t* bin_starts, SearchShare share, Visit&& visit) const {
    if constexpr (!one_range) return grids.for_each_run<false>(now, bin_starts, share, visit);
    // The partner's reference position is outside a sphere about this one's, and inside another about where
    // it is now. That leaves a cap ahead of it, which fits in a ball about the middle of the cap's rim.
    const Triple<float> way = difference(now, reference);
    const float moved = norm(grids.reference_to_range.times(way));
    const float listed = 1 - 2 * margins.rounding, nearby = 1 - margins.skin + moved + 4 * margins.rounding;
    const float to_rim = (listed * listed - nearby * nearby + moved * moved) / (2 * moved);
    const float radius = root(listed * listed - to_rim * to_rim + 1e-3F) + 2 * margins.rounding;
    const bool is_small = to_rim > moved && radius < 1;
    const Triple<uint32_t> ahead = (way * (is_small ? to_rim / moved : 0)).as<int64_t>().as<uint32_t>();
    const ReferencePosition middle{reference.x + ahead.x, reference.y + ahead.y, reference.z + ahead.z, 0};
    grids.levels[0].for_each_run<false>(is_small ? middle : now, is_small ? radius : 1, bin_starts, share,
                                        visit);
  }

  /// Whether another particle, by its reference position, may be in range and yet not in the list.
  template <bool tilted>
  [[nodiscard]] FORCELINK_SHARED bool suspects(const ReferencePosition& other, float range_squared,
                                               const Matrix<float>& to_range,
                                               const ListMargins& margins) const {
    const bool may_be_unlisted =
        distance_squared<tilted>(to_range, reference, other) > range_squared - 2 * margins.rounding;
    const bool may_be_near = distance_squared<tilted>(to_range, now, other) < range_squared;
    return (int{may_be_unlisted} & int{may_be_near}) != 0;  // with no branch
  }

  /// Whether such a particle, where it is now, may be within the cutoff.
  [[nodiscard]] FORCELINK_SHARED bool meets(const ReferencePosition& other, float range_squared,
                                            const Matrix<float>& to_range, const ListMargins& margins) const {
    const float cutoff = root(range_squared) - margins.skin;
    return distance_squared<true>(to_range, now, other) < cutoff * cutoff;
  }
};

}  // namespace forcelink
