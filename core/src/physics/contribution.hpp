// From what a potential returns to what it does to one particle. The cutoff, the switch, the shift and the
// virial are applied here, for every back end and every way of calling a potential.
#pragma once

#include "physics/internal_coordinates.hpp"

namespace forcelink {

/// What a potential of one coordinate gives. `force` is over r for a distance, and -dU/d(angle) for an angle.
template <class Real> struct PotentialValue { Real energy, force; };

/// Takes a pair potential smoothly to 0 at the cutoff.
template <class Real> struct SwitchingFunction {
  Real start, inverse_width;  ///< the latter is 0 where there is no switch

  /// Multiplies the energy by 1 - 10 x^3 + 15 x^4 - 6 x^5, which has two continuous derivatives.
  [[nodiscard]] FORCELINK_SHARED PotentialValue<Real> operator()(const PotentialValue<Real>& value,
                                                                 Real r_squared) const {
    const Real r = root(r_squared);
    const Real x = (r > start ? r - start : 0) * inverse_width;
    const Real rest = 1 - x;
    const Real factor = rest * rest * rest * (1 + x * (3 + 6 * x));
    const Real fall = 30 * x * x * rest * rest * inverse_width;
    return {value.energy * factor, value.force * factor + (x > 0 ? value.energy * fall / r : 0)};
  }
};

/// How a potential ends, for one pair.
template <class Real> struct Truncation {
  bool is_within_cutoff = true;
  bool has_switch = false;
  SwitchingFunction<Real> switching{};
  Real energy_at_cutoff = 0;  ///< 0 unless the energy is shifted
};

/// One particle's share of a pair, a wall or a bonded group.
template <class Real> struct Contribution {
  Triple<Real> force;
  Triple<Real> lever;  ///< the virial is its outer product with the force
  double energy;

  [[nodiscard]] FORCELINK_SHARED Triple<Real> virial_diagonal() const { return lever * force; }
  [[nodiscard]] FORCELINK_SHARED Triple<Real> virial_off_diagonal() const {
    return Triple<Real>{lever.x * force.y + lever.y * force.x, lever.x * force.z + lever.z * force.x,
                        lever.y * force.z + lever.z * force.y} *
           Real(0.5);
  }
};

/// A potential that `gives_vector` has returned the force on the particle itself.
template <class Real>
FORCELINK_SHARED Contribution<Real> contribution_of(Scope scope, const InternalCoordinate<Real>& coordinate,
                                                    PotentialValue<Real> value,
                                                    const Truncation<Real>& truncation,
                                                    bool gives_vector = false,
                                                    const Triple<Real>& vector = {}) {
  if (truncation.has_switch) value = truncation.switching(value, coordinate.value);
  const int sharers = scope == Scope::pair ? 2 : scope == Scope::wall ? 1 : member_count(scope);
  const double energy = (double(value.energy) - truncation.energy_at_cutoff) / sharers;
  // A wall or a bond reports a failure by a direction that is NaN, which must show in a vector too.
  const Triple<Real> force = !gives_vector
                                 ? coordinate.direction * (truncation.is_within_cutoff ? value.force : 0)
                             : scope == Scope::pair ? vector
                                                    : vector + coordinate.direction * Real(0);
  return {force, coordinate.lever, truncation.is_within_cutoff ? energy : 0};
}

/// The sum of all contributions to a particle.
template <class Real> struct ForceTorque {
  Triple<Real> force, torque;
  Triple<Real> virial;        ///< its share of the diagonal, which only a barostat needs
  Triple<Real> shear_virial;  ///< likewise of the rest, for one that moves the tilts
};

}  // namespace forcelink
