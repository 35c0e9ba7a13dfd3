// Nvt with a Langevin piston.
//
// The logarithm of each length of the box is a coordinate with a mass, friction and noise. The kT in its
// force is from the change of variable, and makes the measure dV. Momenta shrink as the box grows, which
// keeps the flow Hamiltonian. Each shear strain is such a coordinate too, if the tilts move.
#pragma once

#include "integrators/nvt.hpp"

#ifndef __CUDACC__
#include "integrators/barostat.hpp"
#include "physics/sums.hpp"
#include "text/names.hpp"
#endif

namespace forcelink::integrators {

struct Npt : Nvt {
  static constexpr const char* name = "Npt";
  static constexpr bool has_barostat = true;

  struct Parameters {
    PressureTarget target;
    SymmetricTensor noise;
    double mass, memory, most_rate;
  };

  struct Sums {
    Triple<double> pressure_times_volume;  ///< the diagonal
    Nvt::Sums thermostat;
    Triple<double> shear_times_volume;
  };
  static FORCELINK_SHARED constexpr int sum_count(const StepVariant& variant) {
    return variant.moves_tilts ? count_of_sums<Sums> : 3 + Nvt::sum_count(variant);
  }

  template <class Step>
  static FORCELINK_SHARED void rotate(const Step& step, uint32_t i, Role role, Rotor& body,
                                      const Triple<double>& torque, Sums& sums) {
    Nvt::rotate(step, i, role, body, torque, sums.thermostat);
  }

  template <class Step, class Real>
  static FORCELINK_SHARED void add_up(const Step& step, Role role, const Motion<Real>& motion,
                                      const ForceTorque<Real>& total, Sums& sums) {
    Nvt::add_up(step, role, motion, total, sums.thermostat);
    const Triple<double> v = motion.velocity.template as<double>();
    const double mass = motion.mass * step.parameters.inertia;
    sums.pressure_times_volume += v * v * mass + total.virial.template as<double>();
    if (step.variant.moves_tilts)
      sums.shear_times_volume +=
          Triple<double>{v.x * v.y, v.x * v.z, v.y * v.z} * mass + total.shear_virial.template as<double>();
  }

  static FORCELINK_SHARED SymmetricTensor free_strain(const BoxMotion& box, const Parameters& piston,
                                                      double dt) {
    return (box.strain_rate * (1 + piston.memory) + piston.noise) * (dt / 2);
  }

  static FORCELINK_SHARED Deformation next_growth(const auto& state, const auto& parameters, double dt) {
    return Deformation::by(free_strain(state.box, parameters.npt, dt) + state.box.late_strain);
  }

  static FORCELINK_SHARED bool finish(auto& state, const StepVariant& variant, const auto& parameters,
                                      const Sums& sums, double dt) {
    Nvt::finish(state, variant, parameters, sums.thermostat, dt);
    const Parameters& piston = parameters.npt;
    // A centre of mass that the thermostat cannot reach still has the whole volume to be in, and adds a kT.
    const double ideal = parameters.thermal_energy * (variant.conserves_momentum ? 2 : 1);
    SymmetricTensor push{sums.pressure_times_volume + Triple<double>{ideal, ideal, ideal},
                         sums.shear_times_volume};
    push.add_product(sums.thermostat.momentum, state.nvt.drift * -parameters.inertia);
    SymmetricTensor before =
        state.box.strain_rate + piston.target.imbalance(push, state.stretch, parameters) * (dt / piston.mass);
    for (int k = 0; k < count_of_sums<SymmetricTensor>; ++k)
      numbers_of(before)[k] = fmin(fmax(numbers_of(before)[k], -piston.most_rate), piston.most_rate);
    const SymmetricTensor after = before * piston.memory + piston.noise, strain = (before + after) * (dt / 2);
    const Deformation growth = variant.is_held ? next_growth(state, parameters, dt) : Deformation::by(strain);
    state.box = {after,
                 variant.is_held ? strain + free_strain(state.box, piston, dt) * -1 : SymmetricTensor{}};
    state.stretch = growth.after(state.stretch);
    state.nvt.shrinking = growth.inverse();
    return true;
  }
};

#ifndef __CUDACC__
inline forcelink::Nvt thermostat_of(const forcelink::Npt& settings) {
  return {settings.dt, settings.temperature, settings.tau};
}

inline void check(const forcelink::Npt& settings, const Box& box) {
  check(thermostat_of(settings), box);
  check_positive("tau_p", settings.tau_p);
  check_pressure(settings.pressure, settings.tilts, box);
}

inline void fill(auto& parameters, const forcelink::Npt& settings, const StepFacts& facts) {
  fill(parameters, thermostat_of(settings), facts);
  const double kt = parameters.thermal_energy;
  Npt::Parameters& piston = parameters.npt;
  piston.target = target_of(settings.pressure, settings.tilts, facts);

  // For each axis, as in Martyna, Tobias and Klein, J. Chem. Phys. 101, 4177 (1994).
  const double weight = facts.freedoms / facts.box.dimensions + 1;
  // A piston of mass M a^2, for a distance a between neighbours, rings about as fast as the particles
  // vibrate. With less than a sixteenth of that, as kT tau_p^2 gives when cold, it could be too fast for the
  // time step.
  const double least_mass = facts.total_mass * facts.units.inertia * facts.neighbor_distance *
                            facts.neighbor_distance * (facts.is_stiff ? 1.0 / 16 : 1e-12);
  const double wanted_mass = std::max(weight * kt * settings.tau_p * settings.tau_p, least_mass);
  // The inertia of what is held acts on the piston one step late, which is unstable unless the piston has
  // more.
  piston.mass = std::max(wanted_mass, 2 * facts.held_moment * facts.units.inertia);
  // A liquid's box rings at about 7 / tau_p and a gas's at 2 / tau_p. This damps either within a few periods.
  const double friction = 4 * settings.dt / settings.tau_p * std::sqrt(wanted_mass / piston.mass);
  piston.memory = std::exp(-friction);
  // Far from balance, a free piston would gather more energy than the particles can take. The limit is over
  // eight standard deviations of the thermal rate, so equilibrium never meets it.
  piston.most_rate = (1 + 8 / std::sqrt(weight)) / settings.tau_p;

  const auto normal = [&](std::uint32_t index) {
    return normal_noise<double>(stream_key(facts.noise_seed, Purpose::bath_noise, 1), facts.step, index);
  };
  const auto spread = [&](std::size_t axes) {
    return std::sqrt(-std::expm1(-2 * friction) * kt / (double(axes) * piston.mass));
  };
  Vector noise{};
  for (const auto& [axes, ramp] : pressures_of(settings.pressure, facts.box)) {
    for (const char name : axes)
      noise[axis_of(name)] = as_vector(normal(0))[axis_of(axes[0])] * spread(axes.size());
  }
  piston.noise = {as_triple(noise),
                  settings.tilts ? normal(1) * piston.target.free_tilts * spread(1) : Triple<double>{}};
}
#endif

}  // namespace forcelink::integrators
