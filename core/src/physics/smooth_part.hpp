// The work of a long-range force within its cutoff.
//
// The mesh sums the smooth part of the law over all pairs. So each pair within the cutoff gets the law
// itself, less that part. It is a polynomial here, which costs a third as much as erfc and serves any law.
#pragma once

#include "physics/contribution.hpp"

namespace forcelink {

inline constexpr int max_smooth_terms = 32;

/// The powers are those of a variable that goes from -1 to 1 as r^2 goes from 0 to the cutoff's square.
template <class Real> struct SmoothPart {
  Real scale;
  int32_t terms;  ///< of the force; the energy is its integral, and has one more
  Real force_over_r[max_smooth_terms], energy[max_smooth_terms + 1];

  [[nodiscard]] FORCELINK_SHARED Real variable(Real r_squared) const { return r_squared * scale - 1; }

  /// `count` is `terms`, for a compiler to know. `weights` is the product of the pair's two.
  [[nodiscard]] FORCELINK_SHARED PotentialValue<Real> taken_from(const PotentialValue<Real>& law,
                                                                 Real r_squared, Real weights,
                                                                 int count) const {
    const Real t = variable(r_squared);
    PotentialValue<Real> sum{energy[count] * t + energy[count - 1], force_over_r[count - 1]};
    for (int k = count - 2; k >= 0; --k) sum = {sum.energy * t + energy[k], sum.force * t + force_over_r[k]};
    return {law.energy - weights * sum.energy, law.force - weights * sum.force};
  }
};

/// What multiplies the law for a pair that has this bonded weight. Past its cutoff, a long-range law is all
/// in the mesh.
template <class Real>
FORCELINK_SHARED Real factor_of_law(Real bonded_weight, bool is_within_cutoff, bool is_long_range) {
  return is_within_cutoff ? bonded_weight : is_long_range ? bonded_weight - 1 : 0;
}

}  // namespace forcelink
