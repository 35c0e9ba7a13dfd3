// Stochastic velocity rescaling: Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007).
//
// The factor follows from the sums of one step, and is applied at the start of the next. So it needs no pass
// over the particles, and on a GPU no wait for the host.
#pragma once

#include "integrators/nve.hpp"

namespace forcelink::integrators {

struct Nvt : Nve {
  static constexpr const char* name = "Nvt";
  static constexpr bool has_state = true;

  struct Thermostat {
    double memory;  ///< of the kinetic energy: exp(-dt / tau)
    double normal;
    double chi_squared;  ///< with one degree of freedom less than the particles

    /// An exact step of a process in the kinetic energy, whose steady state is the canonical one.
    [[nodiscard]] FORCELINK_SHARED double scale(double thermal_energy, double twice_kinetic) const {
      if (!(twice_kinetic > 0)) return 1;
      const double fresh = (1 - memory) * thermal_energy / twice_kinetic;
      const double parallel = sqrt(memory) + normal * sqrt(fresh);
      return copysign(sqrt(parallel * parallel + chi_squared * fresh), parallel);
    }
  };

  /// Spins have a thermostat of their own, since no torque need share energy with them.
  struct Parameters {
    Thermostat translation, rotation;
    double total_mass;
  };

  /// The next step rescales spins, and velocities relative to the drift.
  struct State {
    Deformation shrinking;  ///< its transpose acts on unthermostatted particles too; a barostat sets it
    double scale = 1, spin_scale = 1;
    Triple<double> drift{};  ///< the velocity of the centre of mass, if momentum is conserved
  };

  /// The energies are those of the thermostatted particles.
  struct Sums {
    double twice_kinetic;
    Triple<double> momentum;
    double twice_rotational;
  };
  static FORCELINK_SHARED constexpr int sum_count(const StepVariant& variant) {
    return variant.columns.rotates() ? 5 : variant.conserves_momentum ? 4 : 1;
  }

  template <class Step, class Real>
  static FORCELINK_SHARED Triple<Real> kick(const Step& step, Role role, const Motion<Real>& motion,
                                            const Triple<Real>& force, double duration) {
    const State& state = step.state.nvt;
    // The rescaling is added as a change, since the factor itself is too near 1 for single precision.
    const Triple<double> factor = state.shrinking.diagonal * (role == Role::thermostatted ? state.scale : 1);
    const Triple<Real> v = motion.velocity - state.drift.as<Real>();
    const Triple<Real> change =
        Nve::kick(step, role, motion, force, duration) + v * (factor - Triple<double>{1, 1, 1}).as<Real>();
    if (!step.variant.moves_tilts) return change;
    const Triple<Real> shear = state.shrinking.shear.as<Real>();
    return change + Triple<Real>{0, shear.x * v.x, shear.y * v.x + shear.z * v.y};
  }

  template <class Step>
  static FORCELINK_SHARED void kick_spin(const Step& step, Role role, Rotor& body,
                                         const Triple<double>& torque, double duration) {
    if (role == Role::thermostatted) body.spin = body.spin * step.state.nvt.spin_scale;
    Nve::kick_spin(step, role, body, torque, duration);
  }

  template <class Step>
  static FORCELINK_SHARED void rotate(const Step& step, uint32_t i, Role role, Rotor& body,
                                      const Triple<double>& torque, Sums& sums) {
    Nve::rotate(step, i, role, body, torque, sums);
    if (role == Role::thermostatted) sums.twice_rotational += body.twice_energy() * step.parameters.inertia;
  }

  template <class Step, class Real>
  static FORCELINK_SHARED void add_up(const Step& step, Role role, const Motion<Real>& motion,
                                      const ForceTorque<Real>& /*total*/, Sums& sums) {
    const Triple<double> v = motion.velocity.template as<double>();
    if (role == Role::thermostatted)
      sums.twice_kinetic += dot(v, v) * (motion.mass * step.parameters.inertia);
    if (step.variant.conserves_momentum) sums.momentum += v * double{motion.mass};
  }

  static FORCELINK_SHARED bool finish(auto& state, const StepVariant& /*variant*/, const auto& parameters,
                                      const Sums& sums, double /*dt*/) {
    const Parameters& own = parameters.nvt;
    state.nvt.drift = sums.momentum * (1 / own.total_mass);
    const double of_drift = dot(sums.momentum, state.nvt.drift) * parameters.inertia;
    state.nvt.scale = own.translation.scale(parameters.thermal_energy, sums.twice_kinetic - of_drift);
    state.nvt.spin_scale = own.rotation.scale(parameters.thermal_energy, sums.twice_rotational);
    return true;
  }
};

#ifndef __CUDACC__
/// Marsaglia and Tsang, ACM Trans. Math. Softw. 26, 363 (2000). It uses the step's noise from index 1 on.
inline double chi_squared(double freedoms, std::uint64_t key, std::uint64_t step) {
  if (freedoms < 2) return freedoms < 1 ? 0 : std::pow(normal_noise<double>(key, step, 1).x, 2);
  const double d = freedoms / 2 - 1.0 / 3;
  for (std::uint32_t attempt = 1;; ++attempt) {
    const auto [x, y, z] = normal_noise<double>(key, step, attempt);
    const double v = std::pow(1 + x / std::sqrt(9 * d), 3);
    const double log_of_uniform = -(y * y + z * z) / 2;
    if (v > 0 && log_of_uniform < x * x / 2 + d * (1 - v + std::log(v))) return 2 * d * v;
  }
}

inline void check(const forcelink::Nvt& settings, const Box& /*box*/) {
  check_temperature(settings.temperature);
  check_positive("tau", settings.tau);
}

inline void fill(auto& parameters, const forcelink::Nvt& settings, const StepFacts& facts) {
  const auto thermostat = [&](double freedoms, std::uint32_t stream) {
    const std::uint64_t key = stream_key(facts.noise_seed, Purpose::bath_noise, stream);
    return Nvt::Thermostat{std::exp(-settings.dt / settings.tau), normal_noise<double>(key, facts.step, 0).x,
                           chi_squared(freedoms - 1, key, facts.step)};
  };
  parameters.thermal_energy = facts.units.boltzmann * settings.temperature.at(facts.step);
  parameters.nvt = {.translation = thermostat(facts.thermal_freedoms, 0), .total_mass = facts.total_mass};
  if (facts.spin_freedoms > 0) parameters.nvt.rotation = thermostat(facts.spin_freedoms, 2);
}
#endif

}  // namespace forcelink::integrators
