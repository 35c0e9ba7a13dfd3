// One step of one particle.
//
// A step starts from x(t) and v(t - dt/2). With the force at x(t) it closes the last step's kick, opens its
// own and drifts. So one pass over the particles makes a whole step, and no force is ever stored.
#pragma once

#include "physics/bath.hpp"
#include "physics/philox.hpp"
#include "physics/rotor.hpp"

namespace forcelink {

enum class Role : unsigned char { thermostatted, unthermostatted, frozen };

enum class Move { fine, past_half_skin, out_of_range };

/// What acts on a particle.
template <class Real> struct ForceTorque {
  Triple<Real> force, torque;
  Triple<Real> virial;  ///< its share of the diagonal, which only a piston needs
};

/// All that a particle's step is made with, but its load.
template <class Real> struct Integration {
  StepVariant variant;
  const Particles<Real>& particles;
  const Role* roles;  ///< by class
  const Metric<Real>& metric;
  const Instant& now;
  const StepParameters& parameters;
  const IntegratorState& state;

  /// Takes particle i to the next frame. A force that is not finite gives `out_of_range`.
  FORCELINK_SHARED Move step(const Frame<Real>& next, uint32_t i, const PackedPosition<Real>& packed,
                             const ForceTorque<Real>& load, StepSums& total) const {
    Motion<Real> motion = particles.frame.motions[i];
    const Role role = role_of(packed);
    const Triple<Real> drift = role == Role::frozen
                                   ? load.force * Real(0)  // which is not finite if the force is not
                                   : advance(motion, i, role, in_plane(load.force), total.sums);
    next.motions[i] = motion;
    if (variant.rescales) add_to_bath(motion, role, load.virial, total.sums);
    next.columns.copy(variant.columns.integrated, i, particles.labels.columns, i);
    if (variant.columns.rotates() && !turn(next, i, role, load.torque, total.sums)) return Move::out_of_range;

    const Triple<Real> share = drift * metric.inverse_longest_move;
    if (!(dot(share, share) < 1)) return Move::out_of_range;
    const Fraction position =
        particles.frame.position(i, packed) +
        metric.space_to_fraction.times(drift).template as<int64_t>().template as<uint64_t>();
    next.set_position(i, position, uint32_t(packed.particle_class));

    const ReferencePosition at = reference_of(position, 0);
    if (metric.place.has_lost(at)) return Move::out_of_range;
    const Triple<float> moved =
        metric.reference_to_half_skin.times(difference(at, particles.labels.references[i]));
    return dot(moved, moved) < 1 ? Move::fine : Move::past_half_skin;
  }

  /// At the time of the positions.
  [[nodiscard]] FORCELINK_SHARED Triple<Real> velocity(uint32_t i, const Triple<Real>& force) const {
    const Role role = role_of(particles.frame.packed_positions[i]);
    if (role == Role::frozen || variant.method == Method::fire) return {};
    const Motion<Real> motion = particles.frame.motions[i];
    return kicked(motion, role, in_plane(force), now.lag);
  }

  /// Likewise.
  [[nodiscard]] FORCELINK_SHARED_APART Rotor rotor(uint32_t i, const Triple<Real>& torque) const {
    const Role role = role_of(particles.frame.packed_positions[i]);
    Rotor body(particles, variant.columns, variant.flat, i);
    kick(body, role, torque, now.lag);
    if (role == Role::frozen || variant.method == Method::fire) body.spin = {};
    return body;
  }

  [[nodiscard]] FORCELINK_SHARED Triple<Real> in_plane(const Triple<Real>& v) const {
    return {v.x, v.y, variant.flat ? 0 : v.z};
  }

 private:
  [[nodiscard]] FORCELINK_SHARED Role role_of(const PackedPosition<Real>& packed) const {
    return variant.has_roles ? roles[packed.particle_class] : Role::thermostatted;
  }

  /// Changes the velocity, and returns how far the particle moves.
  FORCELINK_SHARED Triple<Real> advance(Motion<Real>& motion, uint32_t i, Role role,
                                        const Triple<Real>& force, double* sums) const {
    Triple<Real>& v = motion.velocity;
    if (variant.method == Method::fire) return descend(motion, force, sums);
    if (variant.method == Method::brownian) {
      // Euler-Maruyama. The velocity serves only to give the pressure its ideal part.
      v = role == Role::thermostatted ? thermal_velocity(motion, i) : Triple<Real>{};
      return force * (Real(parameters.moving.damping * now.dt * parameters.inverse_inertia) / motion.mass) +
             v * Real(parameters.moving.gain);
    }
    v = kicked(motion, role, force, now.lag + now.dt / 2);
    if (variant.method == Method::verlet || role != Role::thermostatted) return v * Real(now.dt);

    // BAOAB (Leimkuhler and Matthews): friction and noise act between two half drifts.
    const Triple<Real> before = v;
    v = add_dithered(
        v, thermal_velocity(motion, i) * Real(parameters.moving.gain) - v * Real(parameters.moving.loss),
        now.dither);
    return (before + v) * Real(now.dt / 2);
  }

  [[nodiscard]] FORCELINK_SHARED Triple<Real> kicked(const Motion<Real>& motion, Role role,
                                                     const Triple<Real>& force, double duration) const {
    Triple<Real> change = force * (Real(duration * parameters.inverse_inertia) / motion.mass);
    if (variant.rescales) {
      // As a change, since the factor itself is too near 1 for single precision.
      const Triple<double> factor =
          state.velocity_scale * (role == Role::thermostatted ? state.thermostat_scale : 1);
      change += (motion.velocity - state.drift.as<Real>()) * (factor - Triple<double>{1, 1, 1}).as<Real>();
    }
    return add_dithered(motion.velocity, change, now.dither);
  }

  [[nodiscard]] FORCELINK_SHARED Triple<Real> thermal_velocity(const Motion<Real>& motion, uint32_t i) const {
    return in_plane(normal_noise<Real>(parameters.noise_key, now.step, particles.labels.ordinals[i])) *
           root(Real(parameters.thermal_energy * parameters.inverse_inertia) / motion.mass);
  }

  FORCELINK_SHARED void kick(Rotor& body, Role role, const Triple<Real>& torque, double duration) const {
    if (variant.rescales && role == Role::thermostatted) body.spin = body.spin * state.spin_scale;
    body.spin += body.in_own_axes(torque.template as<double>()) * body.inverse_inertia *
                 (duration * parameters.inverse_inertia);
  }

  [[nodiscard]] FORCELINK_SHARED Triple<double> thermal_spin(const Rotor& body, uint32_t i) const {
    const Triple<double> variance =
        body.inverse_inertia * (parameters.thermal_energy * parameters.inverse_inertia);
    return normal_noise<Real>(parameters.noise_key + 1, now.step, particles.labels.ordinals[i])
               .template as<double>() *
           Triple<double>{root(variance.x), root(variance.y), root(variance.z)};
  }

  /// What advance() does for the position. Returns whether the result is finite.
  FORCELINK_SHARED_APART bool turn(const Frame<Real>& next, uint32_t i, Role role, const Triple<Real>& torque,
                                   double* sums) const {
    Rotor body(particles, variant.columns, variant.flat, i);
    const StepParameters::Friction& friction = parameters.rotation;
    if (role == Role::frozen) {
      body.spin = {};
    } else if (variant.method == Method::fire) {
      rotate_downhill(body, particles.frame.motions[i].mass, torque, sums);
    } else if (variant.method == Method::brownian) {
      const Triple<double> thermal = role == Role::thermostatted ? thermal_spin(body, i) : Triple<double>{};
      body.spin = thermal * friction.gain;
      kick(body, role, torque, friction.damping * now.dt);
      if (!is_finite(dot(body.spin, body.spin))) return false;
      body.turn(Triple<double>(body.spin));
      body.spin = thermal;
    } else {
      kick(body, role, torque, now.lag + now.dt / 2);
      const bool has_friction = variant.method == Method::langevin && role == Role::thermostatted;
      body.coast(has_friction ? now.dt / 2 : now.dt);
      if (has_friction) {
        body.spin += thermal_spin(body, i) * friction.gain - body.spin * friction.loss;
        body.coast(now.dt / 2);
      }
      if (variant.rescales && role == Role::thermostatted)
        sums[StepSums::rotation] += body.twice_energy() * parameters.inertia;
    }
    body.store(next.columns, variant.columns, i, now.dither);
    return is_finite(dot(body.spin, body.spin));
  }

  /// As if its mass were at its radius of gyration, and the torque a force there.
  FORCELINK_SHARED void rotate_downhill(Rotor& body, Real mass, const Triple<Real>& torque,
                                        double* sums) const {
    const double radius = root(fmax(body.inertia.x, fmax(body.inertia.y, body.inertia.z)) / mass);
    if (radius == 0) return;
    Motion<Real> rim{(body.spin * radius).template as<Real>(), mass};
    const Triple<Real> arc = descend(
        rim, (body.in_own_axes(torque.template as<double>()) * (1 / radius)).template as<Real>(), sums);
    body.turn(arc.template as<double>() * (1 / radius));
    body.spin = rim.velocity.template as<double>() * (1 / radius);
  }

  FORCELINK_SHARED void add_to_bath(const Motion<Real>& motion, Role role, const Triple<Real>& virial,
                                    double* sums) const {
    const Triple<double> v = motion.velocity.template as<double>();
    const Triple<double> twice_kinetic = v * v * (motion.mass * parameters.inertia);
    if (role == Role::thermostatted)
      sums[StepSums::thermal] += twice_kinetic.x + twice_kinetic.y + twice_kinetic.z;
    if (variant.follows_drift) {
      sums[StepSums::momentum] += v.x * motion.mass;
      sums[StepSums::momentum + 1] += v.y * motion.mass;
      sums[StepSums::momentum + 2] += v.z * motion.mass;
    }
    if (!variant.has_piston) return;
    sums[StepSums::push] += twice_kinetic.x + virial.x;
    sums[StepSums::push + 1] += twice_kinetic.y + virial.y;
    sums[StepSums::push + 2] += twice_kinetic.z + virial.z;
  }

  /// In double precision, as the squares of the forces between overlapping particles pass the range of
  /// single.
  FORCELINK_SHARED Triple<Real> descend(Motion<Real>& motion, const Triple<Real>& force, double* sums) const {
    const Triple<double> f = force.template as<double>();
    const double dt = now.dt * state.descent.pace;
    Triple<double> v = motion.velocity.template as<double>() * state.descent.keep;
    sums[StepSums::power] += dot(f, v);
    v += f * (state.descent.steer + dt * parameters.inverse_inertia / motion.mass);
    if (const double move = norm(v) * dt; move > parameters.max_move) v = v * (parameters.max_move / move);
    sums[StepSums::speed_squared] += dot(v, v);
    sums[StepSums::force_squared] += dot(f, f);
    sums[StepSums::unsettled] += norm(f) <= parameters.force_tolerance ? 0 : 1;
    motion.velocity = v.as<Real>();
    return (v * dt).template as<Real>();
  }
};

}  // namespace forcelink
