// How particles are stored.
//
// A position is three 64-bit fractions of the box's edges. Integer overflow is then the periodic boundary,
// and a difference is the nearest image, exactly and equally well everywhere.
//
// Along an open edge they are fractions of a far longer edge, and signed.
//
// In `mixed`, pair forces read only 32 of those bits for each axis: the PackedPosition. They are not the top
// bits but those `zoom` places further down. Such a packed position repeats every 2^-zoom of the box, which
// is kept at 16 to 32 times the neighbour range, so the difference of two neighbours' packed positions is
// still their separation. Its resolution thus follows the cutoff, however large the box. Where the cutoff is
// far longer than the distances between particles, that is too coarse, and pair forces read all 64 bits.
#pragma once

#include "physics/columns.hpp"
#include "physics/contacts.hpp"
#include "physics/deformation.hpp"

namespace forcelink {

using Fraction = Triple<uint64_t>;

/// What a neighbour needs to know of a particle.
template <class Real> struct PackedPosition;
template <> struct alignas(16) PackedPosition<float> {
  using Word = uint32_t;
  using Difference = int32_t;
  Word x, y, z, particle_class;
};
template <> struct alignas(16) PackedPosition<double> {
  using Word = uint64_t;
  using Difference = int64_t;
  Word x, y, z, particle_class;
};

/// The top 32 bits of a position, as it was when the neighbour list was built.
using ReferencePosition = PackedPosition<float>;

template <class Real> struct alignas(16) Motion {
  Triple<Real> velocity;
  Real mass;
};

/// Files for LAMMPS, which takes no 0, give a massless site 1e-100.
FORCELINK_SHARED bool has_mass(double mass) { return mass > 1e-90; }

/// From b to the nearest image of a, in units of their last bit.
template <class Real>
FORCELINK_SHARED Triple<Real> difference(const PackedPosition<Real>& a, const PackedPosition<Real>& b) {
  using Difference = typename PackedPosition<Real>::Difference;
  return Triple<Difference>{Difference(a.x - b.x), Difference(a.y - b.y), Difference(a.z - b.z)}
      .template as<Real>();
}

FORCELINK_SHARED ReferencePosition reference_of(const Fraction& position, uint32_t particle_class) {
  return {uint32_t(position.x >> 32), uint32_t(position.y >> 32), uint32_t(position.z >> 32), particle_class};
}

/// The edges crossed on the way from one reference position to another, which is less than half the box away.
FORCELINK_SHARED Triple<int32_t> crossings(const ReferencePosition& from, const ReferencePosition& to) {
  const auto along = [](uint32_t a, uint32_t b) { return int32_t((int64_t{a} + int32_t(b - a)) >> 32); };
  return {along(from.x, to.x), along(from.y, to.y), along(from.z, to.z)};
}

/// The arrays that a step replaces. Between steps, velocities lag positions by half a step.
template <class Real> struct Frame {
  PackedPosition<Real>* packed_positions;
  Triple<uint32_t>* other_bits;  ///< of each position; `mixed` only
  Motion<Real>* motions;
  Triple<int> zoom;
  Columns<Real> columns;
  ContactCell<Real>* contacts;  ///< by slot

  [[nodiscard]] FORCELINK_SHARED Fraction position(uint32_t i, const PackedPosition<Real>& packed) const {
    if constexpr (sizeof(Real) == 8) {
      return {packed.x, packed.y, packed.z};
    } else {
      const auto join = [](uint64_t high, uint64_t low, int places) {
        return rotate_left(high << 32 | low, -places);
      };
      const Triple<uint32_t> other = other_bits[i];
      return {join(packed.x, other.x, zoom.x), join(packed.y, other.y, zoom.y),
              join(packed.z, other.z, zoom.z)};
    }
  }

  [[nodiscard]] FORCELINK_SHARED Fraction position(uint32_t i) const {
    return position(i, packed_positions[i]);
  }

  [[nodiscard]] FORCELINK_SHARED ReferencePosition reference(uint32_t i) const {
    const PackedPosition<Real> packed = packed_positions[i];
    return reference_of(position(i, packed), uint32_t(packed.particle_class));
  }

  FORCELINK_SHARED void set_position(uint32_t i, const Fraction& at, uint32_t particle_class) const {
    if constexpr (sizeof(Real) == 8) {
      packed_positions[i] = {at.x, at.y, at.z, particle_class};
    } else {
      const Fraction turned = {rotate_left(at.x, zoom.x), rotate_left(at.y, zoom.y),
                               rotate_left(at.z, zoom.z)};
      packed_positions[i] = reference_of(turned, particle_class);
      other_bits[i] = turned.as<uint32_t>();
    }
  }

  static FORCELINK_SHARED uint64_t rotate_left(uint64_t bits, int places) {
    return bits << (places & 63) | bits >> (-places & 63);
  }
};

/// The arrays that change only when particles are sorted.
template <class Real> struct Labels {
  uint32_t* ordinals;  ///< each particle's place in the order of ids, which a removal changes
  uint32_t* tags;      ///< never change, and are never used twice: noise and contacts go by them
  Real* charges;
  ReferencePosition* references;
  Columns<Real> columns;
};

/// Everything about the particles, in the order that the last sort gave them.
template <class Real> struct Particles {
  Frame<Real> frame;
  Labels<Real> labels;

  /// Of the reference positions, by slot. So a step need not look out for the boundary.
  Triple<int32_t>* images;
  const uint64_t* contact_starts;  ///< by slot, and one more
  ColumnLayout layout;
  bool is_distributed;  ///< and other ranks have the rest. All rows of contacts are then of one size.

  /// If all are here it is the ordinal, so that a sort need not move what is kept by slot.
  [[nodiscard]] FORCELINK_SHARED uint32_t slot(uint32_t i) const {
    return is_distributed ? i : labels.ordinals[i];
  }

  /// With no `next`, they can only be read.
  [[nodiscard]] FORCELINK_SHARED ContactRow<Real> contacts(uint32_t i, ContactCell<Real>* next,
                                                           uint32_t history_size) const {
    return {frame.contacts, next, contact_starts + slot(i), history_size};
  }

  [[nodiscard]] FORCELINK_SHARED Triple<int32_t> image(uint32_t i) const {
    return images[slot(i)] + crossings(labels.references[i], frame.reference(i));
  }

  /// Particles are sorted by their reference positions. Those are `kept` only after loading.
  [[nodiscard]] FORCELINK_SHARED ReferencePosition next_reference(uint32_t i, bool kept) const {
    return kept ? labels.references[i] : frame.reference(i);
  }

  /// Copies a particle, and gives it its next reference position.
  FORCELINK_SHARED void take(uint32_t to, const Particles& source, uint32_t from, bool reference_kept) const {
    const ReferencePosition reference = source.next_reference(from, reference_kept);
    const Triple<int32_t> crossed = crossings(source.labels.references[from], reference);
    const uint32_t ordinal = source.labels.ordinals[from];
    frame.packed_positions[to] = source.frame.packed_positions[from];
    if constexpr (sizeof(Real) == 4) frame.other_bits[to] = source.frame.other_bits[from];
    frame.motions[to] = source.frame.motions[from];
    labels.ordinals[to] = ordinal;
    labels.tags[to] = source.labels.tags[from];
    labels.charges[to] = source.labels.charges[from];
    labels.references[to] = reference;
    frame.columns.copy(layout.moving(), to, source.frame.columns, from);
    labels.columns.copy(layout.sorted_labels, to, source.labels.columns, from);
    if (is_distributed) {
      images[to] = source.images[from] + crossed;
      const uint64_t row = layout.history_size > 0 ? contact_starts[1] : 0;
      for (uint64_t k = 0; k < row; ++k) frame.contacts[to * row + k] = source.frame.contacts[from * row + k];
    } else if ((crossed.x | crossed.y | crossed.z) != 0) {
      images[ordinal] += crossed;
    }
  }
};

/// Positions in space.
struct Placement {
  Triple<double> origin, center;
  Matrix<double> edges;
  /// For an open edge, the high bits of a reference position that has_lost() tests: the more, the less far a
  /// particle may go. For a periodic edge, 0.
  Triple<uint32_t> open;

  [[nodiscard]] FORCELINK_SHARED Triple<double> operator()(const Fraction& position) const {
    const auto along = [](uint64_t bits, uint32_t is_open) {
      return is_open != 0 ? double(int64_t(bits)) : double(bits);
    };
    return origin + edges.times(Triple<double>{along(position.x, open.x), along(position.y, open.y),
                                               along(position.z, open.z)} *
                                0x1p-64);
  }

  /// Whether a particle has gone too far along an open edge.
  [[nodiscard]] FORCELINK_SHARED bool has_lost(const ReferencePosition& at) const {
    const auto along = [](uint32_t bits, uint32_t mask) { return (bits + (0 - mask) / 2) & mask; };
    return (along(at.x, open.x) | along(at.y, open.y) | along(at.z, open.z)) != 0;
  }
};

/// The box, in the forms that a step needs.
template <class Real> struct Metric {
  Placement place;
  Matrix<Real> packed_to_space, fraction_to_space, space_to_fraction;
  /// A half skin is how far a particle can go before the list may miss a pair.
  Matrix<float> reference_to_half_skin;
  Real inverse_longest_move;
  /// The longest cutoff over the width, along each edge for which a pair may meet more than its nearest
  /// image; otherwise 0.
  Triple<float> image_reach;

  [[nodiscard]] FORCELINK_SHARED bool has_images() const {
    return image_reach.x + image_reach.y + image_reach.z > 0;
  }

  /// For the box stretched about its centre. Fractions stay as they are, and so do the list and its half
  /// skin.
  [[nodiscard]] FORCELINK_SHARED Metric stretched(const Deformation& deformation) const {
    Metric result = *this;
    if (deformation.is_sheared()) {
      result.place.origin = place.center + deformation.times(place.origin - place.center);
      result.place.edges = deformation.matrix<double>().after(place.edges);
      result.packed_to_space = deformation.matrix<Real>().after(packed_to_space);
      result.fraction_to_space = deformation.matrix<Real>().after(fraction_to_space);
      result.space_to_fraction = space_to_fraction.after(deformation.inverse().matrix<Real>());
      return result;
    }
    const Triple<double>& by = deformation.diagonal;
    const Triple<Real> factors = by.as<Real>();
    result.place.origin += (place.origin - place.center) * (by - Triple<double>{1, 1, 1});
    result.place.edges = place.edges.with_rows_times(by);
    result.packed_to_space = packed_to_space.with_rows_times(factors);
    result.fraction_to_space = fraction_to_space.with_rows_times(factors);
    result.space_to_fraction =
        space_to_fraction.with_columns_times({1 / factors.x, 1 / factors.y, 1 / factors.z});
    return result;
  }

  /// From b to the nearest image of a, however far apart they are.
  template <bool tilted>
  [[nodiscard]] FORCELINK_SHARED Triple<Real> separation(const Fraction& a, const Fraction& b) const {
    return fraction_to_space.template times<tilted>((a - b).template as<int64_t>().template as<Real>());
  }

  /// The same, for neighbours.
  template <bool tilted>
  [[nodiscard]] FORCELINK_SHARED Triple<Real> separation(const PackedPosition<Real>& i,
                                                         const PackedPosition<Real>& j) const {
    return packed_to_space.template times<tilted>(difference(i, j));
  }
};

}  // namespace forcelink
