// The geometry of potentials of one coordinate: bonds, angles and dihedrals.
//
// Each member of a bonded group works out the whole group and keeps its own force, so no thread adds to
// another's.
#pragma once

#include "physics/groups.hpp"
#include "physics/wiring.hpp"

namespace forcelink {

/// The distance or angle that a potential depends on, and how it changes with one particle's position.
template <class Real> struct InternalCoordinate {
  Real value;              ///< the potential's first input: a squared distance, or an angle
  Triple<Real> direction;  ///< times the potential's force, it is the force on the particle
  Triple<Real> lever;      ///< times that, it is the particle's share of the virial

  uint32_t other;  ///< the other particle of a pair or a bond, or the_wall
};

template <class Real>
FORCELINK_SHARED InternalCoordinate<Real> pair_coordinate(const Triple<Real>& separation, uint32_t other) {
  return {dot(separation, separation), separation, separation * Real(0.5), other};
}

/// A vector as a direction and a length. Products of lengths would leave the range of single precision in SI
/// units.
template <class Real> struct Arm {
  FORCELINK_SHARED explicit Arm(const Triple<Real>& vector)
      : inverse_length(1 / norm(vector)), unit(vector * inverse_length) {}

  Real inverse_length;
  Triple<Real> unit;
};

/// `a` and `c` lead from the vertex to the ends. At exactly 0 or pi no way to bend is better than another,
/// and the force is 0.
template <class Real>
FORCELINK_SHARED InternalCoordinate<Real> angle_coordinate(const Triple<Real>& a, const Triple<Real>& c,
                                                           uint32_t place) {
  const Arm<Real> first(a), last(c);
  const Triple<Real> across = cross(first.unit, last.unit);
  const Real sine = norm(across);
  const Triple<Real> normal = across * (sine > 0 ? 1 / sine : 0);
  const Triple<Real> opens_first = cross(first.unit, normal) * first.inverse_length;
  const Triple<Real> opens_last = cross(normal, last.unit) * last.inverse_length;
  InternalCoordinate<Real> coordinate{
      atan2(sine, dot(first.unit, last.unit)), (opens_first + opens_last) * Real(-1), {}, 0};
  if (place != 1) {
    coordinate.direction = place == 0 ? opens_first : opens_last;
    coordinate.lever = place == 0 ? a : c;
  }
  return coordinate;
}

/// The arguments lead from each member to the next. The gradients are those of Blondel and Karplus, J.
/// Comput. Chem. 17, 1132 (1996), which are regular at 0 and pi. With three members in a line there is no
/// angle, and no force.
template <class Real>
FORCELINK_SHARED InternalCoordinate<Real> dihedral_coordinate(const Triple<Real>& a, const Triple<Real>& b,
                                                              const Triple<Real>& c, uint32_t place) {
  const Arm<Real> first(a), axis(b), last(c);
  const Triple<Real> m = cross(first.unit, axis.unit), n = cross(axis.unit, last.unit);
  // Below this a squared sine is rounding, and its inverse would be a huge force.
  constexpr Real straight = sizeof(Real) == 4 ? Real(1e-12) : Real(1e-24);
  const bool has_angle = !(dot(m, m) < straight || dot(n, n) < straight);
  const Triple<Real> turns_first = m * (has_angle ? -first.inverse_length / dot(m, m) : 0);
  const Triple<Real> turns_last = n * (has_angle ? last.inverse_length / dot(n, n) : 0);
  const Triple<Real> balance =
      (turns_last * dot(c, axis.unit) - turns_first * dot(a, axis.unit)) * axis.inverse_length;
  InternalCoordinate<Real> coordinate{has_angle ? atan2(dot(first.unit, n), dot(m, n)) : 0, turns_first,
                                      a * Real(-1), 0};
  if (place == 1) coordinate.direction = balance - turns_first;
  if (place == 2) coordinate.direction = (balance + turns_last) * Real(-1);
  if (place == 3) coordinate.direction = turns_last;
  if (place != 0) coordinate.lever = place == 1 ? Triple<Real>{} : place == 2 ? b : b + c;
  return coordinate;
}

/// A bond that went on stretching would silently turn to another image.
FORCELINK_SHARED bool spans_half_the_box(const Fraction& separation) {
  constexpr uint32_t half = 1U << 31, margin = half / 100;
  const auto along = [](uint64_t bits) { return uint32_t(bits >> 32) - (half - margin) < 2 * margin; };
  return along(separation.x) || along(separation.y) || along(separation.z);
}

/// The internal coordinate of the particle at `own`, which has this place in a group whose other members have
/// these indices. The levers of an angle or a dihedral share its virial unequally. So a measurement asks for
/// an `equal_share`, for each unit of the potential's force, and then gets no lever.
template <int size, bool tilted, class Real>
FORCELINK_SHARED InternalCoordinate<Real> bonded_coordinate(const Frame<Real>& frame,
                                                            const Metric<Real>& metric, const Fraction& own,
                                                            const uint32_t* others, uint32_t place,
                                                            SymmetricTensor* equal_share = nullptr) {
  const auto from_to = [&](const Fraction& from, const Fraction& to) {
    return metric.template separation<tilted>(to, from);
  };
  if constexpr (size == 2) {
    const Fraction other = frame.position(others[0]);
    InternalCoordinate<Real> coordinate = pair_coordinate(from_to(other, own), others[0]);
    // A bond of no length has no direction, and so no force. Its potential must still see a length to divide
    // by.
    coordinate.value += sizeof(Real) == 4 ? Real(0x1p-120) : Real(0x1p-1000);
    if (spans_half_the_box(own - other)) coordinate.direction.x = not_a_number<Real>();
    return coordinate;
  } else {
    // Every index is a constant once the loops are unrolled, so a GPU keeps all this in registers.
    Fraction at[size];
    for (int k = 0; k + 1 < size; ++k) at[k] = frame.position(others[k]);
    at[size - 1] = own;
    for (int k = size - 1; k > 0; --k) {
      if (uint32_t(k) > place) {
        at[k] = at[k - 1];
        at[k - 1] = own;
      }
    }
    const auto of_member = [&](uint32_t member) {
      if constexpr (size == 3) {
        return angle_coordinate(from_to(at[1], at[0]), from_to(at[1], at[2]), member);
      } else {
        return dihedral_coordinate(from_to(at[0], at[1]), from_to(at[1], at[2]), from_to(at[2], at[3]),
                                   member);
      }
    };
    InternalCoordinate<Real> coordinate = of_member(place);
    if (equal_share == nullptr) return coordinate;
    *equal_share = {};
    for (uint32_t member = 0; member < size; ++member) {
      const InternalCoordinate<Real> each = of_member(member);
      equal_share->add_product(each.lever.template as<double>() * (1.0 / size),
                               each.direction.template as<double>());
    }
    coordinate.lever = {};
    return coordinate;
  }
}

}  // namespace forcelink
