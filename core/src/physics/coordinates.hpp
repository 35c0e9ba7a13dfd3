// How particles are stored.
//
// A position is three 64-bit fractions of the box's edges. Integer overflow is then the periodic boundary,
// and a difference is the nearest image, exactly and equally well everywhere.
//
// In `mixed`, pair forces read only 32 of those bits for each axis: the Site. They are not the top bits but
// those `zoom` places further down. Such a site repeats every 2^-zoom of the box, which is kept at a few
// times the neighbour range, so the difference of two neighbours' sites is still their separation. Its
// resolution thus follows the cutoff, however large the box.
#pragma once

#include "physics/portable.hpp"

namespace forcelink {

using Fraction = Triple<uint64_t>;

/// What a neighbour needs to know of a particle.
template <class Real> struct Site;
template <> struct alignas(16) Site<float> {
  using Word = uint32_t;
  using Difference = int32_t;
  Word x, y, z, particle_class;
};
template <> struct alignas(16) Site<double> {
  using Word = uint64_t;
  using Difference = int64_t;
  Word x, y, z, particle_class;
};

/// The top 32 bits of a position, as it was when the neighbour list was built.
using Anchor = Site<float>;

template <class Real> struct alignas(16) Motion {
  Triple<Real> velocity;
  Real mass;
};

/// From b to the nearest image of a, in units of their last bit.
template <class Real> FORCELINK_SHARED Triple<Real> difference(const Site<Real>& a, const Site<Real>& b) {
  using Difference = typename Site<Real>::Difference;
  return Triple<Difference>{Difference(a.x - b.x), Difference(a.y - b.y), Difference(a.z - b.z)}
      .template as<Real>();
}

FORCELINK_SHARED Anchor anchor_of(const Fraction& position, uint32_t particle_class) {
  return {uint32_t(position.x >> 32), uint32_t(position.y >> 32), uint32_t(position.z >> 32), particle_class};
}

/// The arrays that a step replaces. Between steps, velocities lag positions by half a step.
template <class Real> struct Frame {
  Site<Real>* sites;
  Triple<uint32_t>* other_bits;  ///< of each position; `mixed` only
  Motion<Real>* motions;
  Triple<int> zoom;

  [[nodiscard]] FORCELINK_SHARED Fraction position(uint32_t i, const Site<Real>& site) const {
    if constexpr (sizeof(Real) == 8) {
      return {site.x, site.y, site.z};
    } else {
      const auto join = [](uint64_t high, uint64_t low, int places) {
        return rotate_left(high << 32 | low, -places);
      };
      const Triple<uint32_t> other = other_bits[i];
      return {join(site.x, other.x, zoom.x), join(site.y, other.y, zoom.y), join(site.z, other.z, zoom.z)};
    }
  }

  [[nodiscard]] FORCELINK_SHARED Fraction position(uint32_t i) const { return position(i, sites[i]); }

  [[nodiscard]] FORCELINK_SHARED Anchor anchor(uint32_t i) const {
    const Site<Real> site = sites[i];
    return anchor_of(position(i, site), uint32_t(site.particle_class));
  }

  FORCELINK_SHARED void set_position(uint32_t i, const Fraction& at, uint32_t particle_class) const {
    if constexpr (sizeof(Real) == 8) {
      sites[i] = {at.x, at.y, at.z, particle_class};
    } else {
      const Fraction turned = {rotate_left(at.x, zoom.x), rotate_left(at.y, zoom.y),
                               rotate_left(at.z, zoom.z)};
      sites[i] = anchor_of(turned, particle_class);
      other_bits[i] = turned.as<uint32_t>();
    }
  }

  static FORCELINK_SHARED uint64_t rotate_left(uint64_t bits, int places) {
    return bits << (places & 63) | bits >> (-places & 63);
  }
};

/// The arrays that change only when particles are sorted.
template <class Real> struct Labels {
  uint32_t* ranks;  ///< each particle's place in the order of ids
  Real* charges;
};

/// Everything about the particles, in the order that the last sort gave them.
template <class Real> struct Particles {
  Frame<Real> frame;
  Labels<Real> labels;

  FORCELINK_SHARED void copy(uint32_t to, const Particles& source, uint32_t from) const {
    frame.sites[to] = source.frame.sites[from];
    if constexpr (sizeof(Real) == 4) frame.other_bits[to] = source.frame.other_bits[from];
    frame.motions[to] = source.frame.motions[from];
    labels.ranks[to] = source.labels.ranks[from];
    labels.charges[to] = source.labels.charges[from];
  }
};

/// Positions in space.
struct Placement {
  Triple<double> origin;
  Matrix<double> edges;

  [[nodiscard]] FORCELINK_SHARED Triple<double> operator()(const Fraction& position) const {
    return origin + edges.times(position.as<double>() * 0x1p-64);
  }
};

/// The box, in the forms that a step needs.
template <class Real> struct Metric {
  Placement place;
  Matrix<Real> site_to_space;
  Matrix<Real> space_to_fraction;
  Matrix<float> anchor_to_leeway;  ///< a leeway is how far a particle can go before the list may miss a pair
  Real inverse_longest_move;

  template <bool tilted>
  [[nodiscard]] FORCELINK_SHARED Triple<Real> separation(const Site<Real>& i, const Site<Real>& j) const {
    return site_to_space.template times<tilted>(difference(i, j));
  }
};

}  // namespace forcelink
