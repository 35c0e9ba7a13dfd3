// The periodic images that a pair meets, in a box that is less than twice the cutoff wide.
//
// Lists still name each partner once, and leave out the particle itself and its excluded partners. A walk
// over a list visits every image of each entry that may be in range; and of those others, all but the
// nearest.
#pragma once

#include "physics/coordinates.hpp"

namespace forcelink {

FORCELINK_SHARED bool is_nearest(const Triple<int32_t>& shift) { return (shift.x | shift.y | shift.z) == 0; }

/// Calls visit(shift) for the whole numbers of edges that bring a separation, given as fractions of the edges
/// from -1/2 to 1/2, within `reach`. The pair's other side gets the opposite shifts.
template <class Visit>
FORCELINK_SHARED void for_each_shift(const Triple<float>& fraction, const Triple<float>& reach,
                                     Visit&& visit) {
  const auto last = [](float along, float its_reach) {
    return its_reach > 0 ? int32_t(floorf(its_reach - along)) : 0;
  };
  const Triple<int32_t> high{last(fraction.x, reach.x), last(fraction.y, reach.y), last(fraction.z, reach.z)};
  const Triple<int32_t> low{-last(-fraction.x, reach.x), -last(-fraction.y, reach.y),
                            -last(-fraction.z, reach.z)};
  for (int32_t z = low.z; z <= high.z; ++z) {
    for (int32_t y = low.y; y <= high.y; ++y) {
      for (int32_t x = low.x; x <= high.x; ++x) visit(Triple<int32_t>{x, y, z});
    }
  }
}

/// From b to the nearest image of a, in units of the last bit. At exactly half an edge, as in a lattice, the
/// two sides of a pair still agree on which image that is.
template <class Real> FORCELINK_SHARED Triple<Real> nearest_difference(const Fraction& a, const Fraction& b) {
  const auto along = [](uint64_t p, uint64_t q) {
    return p - q == uint64_t{1} << 63 && p > q ? Real(0x1p63) : Real(int64_t(p - q));
  };
  return {along(a.x, b.x), along(a.y, b.y), along(a.z, b.z)};
}

/// Calls visit(separation, shift), from images of b to a. Some are past the cutoff.
template <class Real, class Visit>
FORCELINK_SHARED void for_each_image(const Metric<Real>& metric, const Fraction& a, const Fraction& b,
                                     bool skips_nearest, Visit&& visit) {
  const Triple<Real> nearest = nearest_difference<Real>(a, b);
  for_each_shift(nearest.template as<float>() * 0x1p-64F, metric.image_reach,
                 [&](const Triple<int32_t>& shift) {
                   if (!skips_nearest || !is_nearest(shift))
                     visit(metric.fraction_to_space.times(nearest + shift.as<Real>() * Real(0x1p64)), shift);
                 });
}

/// Gives each image of a pair noise of its own, which is the same from either side.
FORCELINK_SHARED uint64_t noise_of_image(const Triple<int32_t>& shift, uint32_t own_tag, uint32_t other_tag) {
  const int64_t code = shift.x + (shift.y + int64_t{shift.z} * 0x100000) * 0x100000;
  return uint64_t(own_tag < other_tag || (own_tag == other_tag && code > 0) ? code : -code) *
         0x9E3779B97F4A7C15;
}

/// Names an image of j by the edges between the unwrapped positions, which stay the same while the two touch.
template <class Real>
FORCELINK_SHARED ContactImage contact_image(const Particles<Real>& particles, uint32_t i, uint32_t j,
                                            const Triple<int32_t>& shift) {
  const Fraction a = particles.frame.position(i), b = particles.frame.position(j);
  const Triple<double> nearest = nearest_difference<double>(a, b);
  const auto wraps = [](uint64_t p, uint64_t q, double apart) {
    return int32_t(p < q && apart > 0) - int32_t(p > q && apart < 0);
  };
  const Triple<int32_t> edges =
      shift + particles.image(j) - particles.image(i) +
      Triple<int32_t>{wraps(a.x, b.x, nearest.x), wraps(a.y, b.y, nearest.y), wraps(a.z, b.z, nearest.z)};
  return {ContactImage::code_of(edges), is_nearest(shift)};
}

}  // namespace forcelink
