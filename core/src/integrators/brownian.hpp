// Brownian dynamics by Euler-Maruyama. A particle keeps a thermal velocity and spin, which serve only to give
// the temperature and the ideal part of the pressure.
#pragma once

#include "integrators/langevin.hpp"

namespace forcelink::integrators {

struct Brownian : Nve {
  static constexpr const char* name = "Brownian";
  static constexpr bool has_inertia = false, is_stochastic = true;

  /// The noise moves a particle by `gain` times a thermal velocity.
  struct Mobility {
    double damping, gain;
  };
  struct Parameters {
    Mobility translation, rotation;
  };

  template <class Step, class Real>
  static FORCELINK_SHARED Triple<Real> translate(const Step& step, uint32_t i, Role role,
                                                 Motion<Real>& motion, const Triple<Real>& force,
                                                 Sums& /*sums*/) {
    const Mobility& mobility = step.parameters.brownian.translation;
    motion.velocity = role == Role::thermostatted ? step.thermal_velocity(i, motion.mass) : Triple<Real>{};
    return kick(step, role, motion, force, mobility.damping * step.now.dt) +
           motion.velocity * Real(mobility.gain);
  }

  template <class Step>
  static FORCELINK_SHARED void rotate(const Step& step, uint32_t i, Role role, Rotor& body,
                                      const Triple<double>& torque, Sums& /*sums*/) {
    const Mobility& mobility = step.parameters.brownian.rotation;
    const Triple<double> thermal =
        role == Role::thermostatted ? step.thermal_spin(i, body) : Triple<double>{};
    body.spin = thermal * mobility.gain + step.spin_of_flow(body) * step.now.dt;
    kick_spin(step, role, body, torque, mobility.damping * step.now.dt);
    if (!is_finite(dot(body.spin, body.spin))) return;  // the step fails on this spin
    body.rotate(Triple<double>(body.spin));
    body.spin = thermal;
  }
};

#ifndef __CUDACC__
inline void check(const forcelink::Brownian& settings, const Box& /*box*/) { check_friction(settings); }

inline void fill(auto& parameters, const forcelink::Brownian& settings, const StepFacts& facts) {
  const auto mobility = [&](double damping) {
    return Brownian::Mobility{damping, std::sqrt(2 * damping * settings.dt)};
  };
  parameters.thermal_energy = facts.units.boltzmann * settings.temperature.at(facts.step);
  parameters.brownian = {mobility(settings.damping), mobility(rotational_damping(settings))};
}
#endif

}  // namespace forcelink::integrators
