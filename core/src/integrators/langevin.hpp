// Langevin dynamics by BAOAB (Leimkuhler and Matthews): friction and noise act between two half drifts.
#pragma once

#include "integrators/nve.hpp"

namespace forcelink::integrators {

struct Langevin : Nve {
  static constexpr const char* name = "Langevin";
  static constexpr bool is_stochastic = true;

  /// A velocity v becomes (1 - loss) v + gain u, for a thermal velocity u.
  struct Friction {
    double loss, gain;
  };
  struct Parameters {
    Friction translation, rotation;
  };

  template <class Step, class Real>
  static FORCELINK_SHARED Triple<Real> translate(const Step& step, uint32_t i, Role role,
                                                 Motion<Real>& motion, const Triple<Real>& force,
                                                 Sums& sums) {
    const Triple<Real> free_move = Nve::translate(step, i, role, motion, force, sums);
    if (role != Role::thermostatted) return free_move;
    const Friction& friction = step.parameters.langevin.translation;
    const Triple<Real> before = motion.velocity;
    motion.velocity = add_dithered(
        before, step.thermal_velocity(i, motion.mass) * Real(friction.gain) - before * Real(friction.loss),
        step.now.dither);
    return (before + motion.velocity) * Real(step.now.dt / 2);
  }

  template <class Step>
  static FORCELINK_SHARED void rotate(const Step& step, uint32_t i, Role role, Rotor& body,
                                      const Triple<double>& torque, Sums& /*sums*/) {
    kick_spin(step, role, body, torque, step.now.lag + step.now.dt / 2);
    body.coast(role == Role::thermostatted ? step.now.dt / 2 : step.now.dt);
    if (role != Role::thermostatted) return;
    const Friction& friction = step.parameters.langevin.rotation;
    body.spin +=
        step.thermal_spin(i, body) * friction.gain - (body.spin - step.spin_of_flow(body)) * friction.loss;
    body.coast(step.now.dt / 2);
  }
};

#ifndef __CUDACC__
/// By default that of a solid sphere, by Stokes' laws.
inline double rotational_damping(const auto& settings) {
  return settings.rotational_damping.value_or(0.3 * settings.damping);
}

inline void check_friction(const auto& settings) {
  check_temperature(settings.temperature);
  check_positive("damping", settings.damping);
  check_positive("rotational_damping", rotational_damping(settings));
}

inline void check(const forcelink::Langevin& settings, const Box& /*box*/) { check_friction(settings); }

inline void fill(auto& parameters, const forcelink::Langevin& settings, const StepFacts& facts) {
  const auto friction = [dt = settings.dt](double damping) {
    return Langevin::Friction{-std::expm1(-dt / damping), std::sqrt(-std::expm1(-2 * dt / damping))};
  };
  parameters.thermal_energy = facts.units.boltzmann * settings.temperature.at(facts.step);
  parameters.langevin = {friction(settings.damping), friction(rotational_damping(settings))};
}
#endif

}  // namespace forcelink::integrators
