// Nvt with a Langevin piston.
//
// The logarithm of each length of the box is a coordinate with a mass, friction and noise. The kT in its
// force is from the change of variable, and makes the measure dV. Momenta shrink as the box grows, which
// keeps the flow Hamiltonian.
#pragma once

#include "integrators/nvt.hpp"

#ifndef __CUDACC__
#include "text/names.hpp"
#endif

namespace forcelink::integrators {

struct Npt : Nvt {
  static constexpr const char* name = "Npt";
  static constexpr bool has_barostat = true;

  struct Parameters {
    Matrix<double> mean;  ///< averages over each group of axes; the rows of other axes are 0
    Triple<double> pressure, noise;
    double mass, memory, most_rate;
    double volume;  ///< of the box with no stretch
  };

  struct State {
    Triple<double> strain_rate{};
    /// Constraints must hold in the box that follows a step, so they need to know it in advance. What the
    /// step's own pressure adds to the strain is then applied one step later.
    Triple<double> late_strain{};
  };

  struct Sums {
    Triple<double> pressure_times_volume;  ///< the diagonal
    Nvt::Sums thermostat;
  };
  static FORCELINK_SHARED constexpr int sum_count(const StepVariant& variant) {
    return 3 + Nvt::sum_count(variant);
  }

  template <class Step>
  static FORCELINK_SHARED void rotate(const Step& step, uint32_t i, Role role, Rotor& body,
                                      const Triple<double>& torque, Sums& sums) {
    Nvt::rotate(step, i, role, body, torque, sums.thermostat);
  }

  template <class Step, class Real>
  static FORCELINK_SHARED void add_up(const Step& step, Role role, const Motion<Real>& motion,
                                      const Triple<Real>& virial, Sums& sums) {
    Nvt::add_up(step, role, motion, virial, sums.thermostat);
    const Triple<double> v = motion.velocity.template as<double>();
    sums.pressure_times_volume +=
        v * v * (motion.mass * step.parameters.inertia) + virial.template as<double>();
  }

  static FORCELINK_SHARED Triple<double> free_strain(const State& state, const Parameters& piston,
                                                     double dt) {
    return (state.strain_rate * (1 + piston.memory) + piston.noise) * (dt / 2);
  }

  static FORCELINK_SHARED Triple<double> next_growth(const auto& state, const auto& parameters, double dt) {
    const Triple<double> strain = free_strain(state.npt, parameters.npt, dt) + state.npt.late_strain;
    return {exp(strain.x), exp(strain.y), exp(strain.z)};
  }

  static FORCELINK_SHARED bool finish(auto& state, const StepVariant& variant, const auto& parameters,
                                      const Sums& sums, double dt) {
    Nvt::finish(state, variant, parameters, sums.thermostat, dt);
    const Parameters& piston = parameters.npt;
    const Triple<double> of_drift = sums.thermostat.momentum * state.nvt.drift * parameters.inertia;
    // A centre of mass that the thermostat cannot reach still has the whole volume to be in, and adds a kT.
    const double ideal = parameters.thermal_energy * (variant.conserves_momentum ? 2 : 1);
    const double volume = piston.volume * state.stretch.x * state.stretch.y * state.stretch.z;
    const double even = ideal + parameters.tail_virial / volume;
    const Triple<double> force = sums.pressure_times_volume + parameters.buffer_virial - of_drift -
                                 piston.pressure * volume + Triple<double>{even, even, even};

    const Triple<double> free = state.npt.strain_rate + piston.mean.times(force) * (dt / piston.mass);
    const auto limited = [&](double rate) { return fmin(fmax(rate, -piston.most_rate), piston.most_rate); };
    const Triple<double> before{limited(free.x), limited(free.y), limited(free.z)};
    const Triple<double> after = before * piston.memory + piston.noise, strain = (before + after) * (dt / 2);
    const Triple<double> growth = variant.is_held
                                      ? next_growth(state, parameters, dt)
                                      : Triple<double>{exp(strain.x), exp(strain.y), exp(strain.z)};
    state.npt = {after, variant.is_held ? strain - free_strain(state.npt, piston, dt) : Triple<double>{}};
    state.stretch = state.stretch * growth;
    state.nvt.axis_scale = {1 / growth.x, 1 / growth.y, 1 / growth.z};
    return true;
  }
};

#ifndef __CUDACC__
inline std::size_t axis_of(char name) { return static_cast<std::size_t>(name - 'x'); }

inline PressureByAxes pressures_of(const forcelink::Npt& settings, const Box& box) {
  if (const auto* by_axes = std::get_if<PressureByAxes>(&settings.pressure)) return *by_axes;
  std::string axes;
  for (const char name : {'x', 'y', 'z'}) {
    if (box.periodic[axis_of(name)]) axes += name;
  }
  return axes.empty() ? PressureByAxes{} : PressureByAxes{{axes, std::get<Ramp>(settings.pressure)}};
}

inline forcelink::Nvt thermostat_of(const forcelink::Npt& settings) {
  return {settings.dt, settings.temperature, settings.tau};
}

inline void check(const forcelink::Npt& settings, const Box& box) {
  check(thermostat_of(settings), box);
  check_positive("tau_p", settings.tau_p);
  std::string seen;
  for (const auto& [axes, pressure] : pressures_of(settings, box)) {
    check_ramp("pressure", pressure);
    if (axes.empty() || axes.find_first_not_of(box.dimensions == 2 ? "xy" : "xyz") != std::string::npos)
      throw ArgumentError(
          "pressure",
          fmt::format(R"({} is not a group of the box's axes, such as "x" or "xy")", quote(axes)));
    for (const char name : axes) {
      if (seen.find(name) != std::string::npos)
        throw ArgumentError("pressure", fmt::format("{} is given twice", name));
      if (!box.periodic[axis_of(name)])
        throw ArgumentError("pressure", fmt::format("the box is open along {}", name));
      seen += name;
    }
  }
  if (seen.empty()) throw ArgumentError("pressure", "there is no periodic axis for it to act on");
}

inline void fill(auto& parameters, const forcelink::Npt& settings, const StepFacts& facts) {
  fill(parameters, thermostat_of(settings), facts);
  const double kt = parameters.thermal_energy;
  Npt::Parameters& piston = parameters.npt;
  piston.volume = facts.box.volume();
  // A liquid's box rings at about 7 / tau_p and a gas's at 2 / tau_p. This damps either within a few periods.
  const double friction = 4 * settings.dt / settings.tau_p;
  piston.memory = std::exp(-friction);

  // For each axis, as in Martyna, Tobias and Klein, J. Chem. Phys. 101, 4177 (1994).
  const double weight = facts.freedoms / facts.box.dimensions + 1;
  // A piston of mass M a^2, for a distance a between neighbours, rings about as fast as the particles
  // vibrate. With less than a sixteenth of that, as kT tau_p^2 gives when cold, it could be too fast for the
  // time step.
  const double least_mass = facts.total_mass * facts.units.inertia * facts.neighbor_distance *
                            facts.neighbor_distance * (facts.is_stiff ? 1.0 / 16 : 1e-12);
  piston.mass = std::max(weight * kt * settings.tau_p * settings.tau_p, least_mass);
  // Far from balance, a free piston would gather more energy than the particles can take. The limit is over
  // eight standard deviations of the thermal rate, so equilibrium never meets it.
  piston.most_rate = (1 + 8 / std::sqrt(weight)) / settings.tau_p;

  const Vector normal =
      as_vector(normal_noise<double>(stream_key(facts.noise_seed, Purpose::bath_noise, 1), facts.step, 0));
  std::array<Vector, 3> mean{};
  Vector pressure{};
  Vector noise{};
  for (const auto& [axes, ramp] : pressures_of(settings, facts.box)) {
    const auto size = static_cast<double>(axes.size());
    for (const char name : axes) {
      pressure[axis_of(name)] = ramp.at(facts.step) / facts.units.pressure;
      noise[axis_of(name)] =
          normal[axis_of(axes[0])] * std::sqrt(-std::expm1(-2 * friction) * kt / (size * piston.mass));
      for (const char other : axes) mean.at(axis_of(name))[axis_of(other)] = 1 / size;
    }
  }
  piston.mean = edges({.edges = mean});
  piston.pressure = as_triple(pressure);
  piston.noise = as_triple(noise);
}
#endif

}  // namespace forcelink::integrators
