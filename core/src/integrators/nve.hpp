// Velocity Verlet, and the defaults of the other integrators.
//
// A step starts from x(t) and v(t - dt/2). With the force at x(t) it closes the last step's kick, opens its
// own and drifts. So one pass over the particles makes a whole step, and no force need be stored.
#pragma once

#include "integrators/common.hpp"
#include "physics/contribution.hpp"

namespace forcelink::integrators {

/// Each `step` below is a ParticleStep.
struct Nve {
  static constexpr const char* name = "Nve";   ///< of the struct, for the source of kernels
  static constexpr bool has_inertia = true;    ///< velocities lag positions by half a step
  static constexpr bool is_minimizer = false;  ///< time stands still, and particles count as at rest
  static constexpr bool is_stochastic = false;
  static constexpr bool has_state = false;     ///< finish() must follow each step
  static constexpr bool has_barostat = false;  ///< it needs the virial, and moves the box

  /// The named sums that the particles add to in a step, and how many of them a variant needs.
  struct Sums {};
  static FORCELINK_SHARED constexpr int sum_count(const StepVariant& /*variant*/) { return 0; }

  /// What a kick adds to the velocity.
  template <class Step, class Real>
  static FORCELINK_SHARED Triple<Real> kick(const Step& step, Role /*role*/, const Motion<Real>& motion,
                                            const Triple<Real>& force, double duration) {
    return force * (Real(duration * step.parameters.inverse_inertia) / motion.mass);
  }

  template <class Step>
  static FORCELINK_SHARED void kick_spin(const Step& step, Role /*role*/, Rotor& body,
                                         const Triple<double>& torque, double duration) {
    body.spin +=
        body.in_own_axes(torque) * body.inverse_inertia * (duration * step.parameters.inverse_inertia);
  }

  /// Changes the velocity of a particle that is not frozen, and returns how far it moves.
  template <class Step, class Real>
  static FORCELINK_SHARED Triple<Real> translate(const Step& step, uint32_t /*i*/, Role role,
                                                 Motion<Real>& motion, const Triple<Real>& force,
                                                 auto& /*sums*/) {
    motion.velocity = step.kicked(role, motion, force, step.now.lag + step.now.dt / 2);
    return motion.velocity * Real(step.now.dt);
  }

  /// Changes the spin and the orientation of such a particle.
  template <class Step>
  static FORCELINK_SHARED void rotate(const Step& step, uint32_t /*i*/, Role role, Rotor& body,
                                      const Triple<double>& torque, auto& /*sums*/) {
    Step::Integrator::kick_spin(step, role, body, torque, step.now.lag + step.now.dt / 2);
    body.coast(step.now.dt);
  }

  /// Follows translate(), for frozen particles too.
  template <class Step, class Real>
  static FORCELINK_SHARED void add_up(const Step& /*step*/, Role /*role*/, const Motion<Real>& /*motion*/,
                                      const ForceTorque<Real>& /*total*/, auto& /*sums*/) {}

  /// How it will deform the box after this step, if the variant `is_held`.
  static FORCELINK_SHARED Deformation next_growth(const auto& /*state*/, const auto& /*parameters*/,
                                                  double /*dt*/) {
    return {};
  }

  /// Updates the IntegratorState from the totals of a step. Returns false if the step is to be thrown away.
  static FORCELINK_SHARED bool finish(auto& /*state*/, const StepVariant& /*variant*/,
                                      const auto& /*parameters*/, const Sums& /*sums*/, double /*dt*/) {
    return true;
  }
};

#ifndef __CUDACC__
inline void check(const forcelink::Nve& /*settings*/, const Box& /*box*/) {}
inline void fill(auto& /*parameters*/, const forcelink::Nve& /*settings*/, const StepFacts& /*facts*/) {}
#endif

}  // namespace forcelink::integrators
