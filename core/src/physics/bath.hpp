// The part of an integrator that belongs to no particle: the thermostat's scaling, the box, and FIRE's
// steering.
//
// It follows each step, and works from sums that the step made. The rescaling of velocities is applied at the
// start of the next step. So it needs no pass over the particles, and on a GPU no wait for the host.
#pragma once

#include "physics/columns.hpp"
#include "physics/instant.hpp"

namespace forcelink {

/// How each particle moves. NVT and NPT are `verlet` with a bath.
enum class Method { verlet, langevin, brownian, fire };

/// The shape of an integrator, which a GPU kernel is compiled for.
struct StepVariant {
  Method method;
  bool rescales, has_piston, moves_box;
  bool follows_drift;  ///< it rescales, and momentum is conserved: it works in the centre of mass's frame
  bool has_roles;      ///< some particles are frozen or unthermostatted
  bool flat;           ///< two dimensions
  ColumnLayout columns;

  [[nodiscard]] FORCELINK_SHARED constexpr bool has_bath() const {
    return rescales || moves_box || method == Method::fire;
  }

  /// How many of the StepSums it uses.
  [[nodiscard]] FORCELINK_SHARED constexpr int sum_count() const {
    if (!rescales) return method == Method::fire ? 4 : 0;
    return columns.rotates() ? 8 : has_piston ? 7 : follows_drift ? 4 : 1;
  }
};

struct StepSums {
  /// `thermal` and `rotation` are twice the kinetic energies of the thermostatted particles. `push` is the
  /// diagonal of the pressure tensor, times the volume.
  enum Dynamics { thermal, momentum, push = momentum + 3, rotation = push + 3 };
  /// F.v, v.v, F.F, and the number of particles whose force is above the tolerance.
  enum Descent { power, speed_squared, force_squared, unsettled };
  static constexpr int slots = 8;

  double sums[slots];

  [[nodiscard]] FORCELINK_SHARED Triple<double> vector(Dynamics first) const {
    return {sums[first], sums[first + 1], sums[first + 2]};
  }

  FORCELINK_SHARED StepSums& operator+=(const StepSums& other) {
    for (int slot = 0; slot < slots; ++slot) sums[slot] += other.sums[slot];
    return *this;
  }
};

/// The settings for one step. All that does not depend on the particles is worked out by the host.
struct StepParameters {
  double inertia, inverse_inertia;  ///< energy per (mass times velocity squared)
  double thermal_energy;            ///< kT
  uint64_t noise_key;

  /// Langevin: v becomes (1 - loss) v + gain u, for a thermal velocity u. Brownian: the noise moves it by
  /// gain u.
  struct Friction {
    double loss, gain, damping;
  } moving, rotation;

  struct Thermostat {
    double memory;  ///< of the kinetic energy: exp(-dt / tau)
    double along,
        rest;  ///< a normal number, and a chi-squared one with a degree of freedom less than the particles
  } thermostat, spin_thermostat;
  double total_mass;

  struct Piston {
    Matrix<double> mean;  ///< averages over each group of axes; the rows of other axes are 0
    Triple<double> pressure, noise;
    double mass, memory, most_rate;
    double volume;  ///< of the box with no stretch
  } piston;

  Triple<double> next_stretch;         ///< what a ramp of the box asks for, or 0
  double least_stretch, most_stretch;  ///< that the neighbour lists allow
  Matrix<double> face_normals;         ///< rows: each over the width of the box with no stretch; 0 if open
  double least_width;                  ///< twice the longest cutoff

  double force_tolerance, max_move;
};

struct IntegratorState {
  Triple<double> stretch{1, 1, 1};  ///< of the box, from that of the Geometry
  Triple<double> strain_rate{};

  // The next step rescales spins, and velocities relative to the drift, by these.
  Triple<double> velocity_scale{1, 1, 1};
  double thermostat_scale = 1, spin_scale = 1;
  Triple<double> drift{};  ///< the velocity of the centre of mass, if the scheme follows it

  double refused_width = 0;  ///< if not 0, the last step was thrown away for shrinking the box to this width

  /// FIRE turns v into keep v + steer F.
  struct Descent {
    double pace = 1;  ///< its time step over the first one
    double mixing = 0, keep = 0, steer = 0;
    uint32_t steps_downhill = 0, converged = 0;
  } descent;

  [[nodiscard]] FORCELINK_SHARED bool stretch_is_within(double least, double most) const {
    const auto within = [&](double x) { return x >= least && x <= most; };
    return within(stretch.x) && within(stretch.y) && within(stretch.z);
  }
};

/// Bussi, Donadio and Parrinello, J. Chem. Phys. 126, 014101 (2007): an exact step of a process in the
/// kinetic energy whose steady state is the canonical one.
FORCELINK_SHARED double thermostat_scale(const StepParameters::Thermostat& thermostat, double thermal_energy,
                                         double twice_kinetic) {
  if (!(twice_kinetic > 0)) return 1;
  const auto& [memory, along, rest] = thermostat;
  const double fresh = (1 - memory) * thermal_energy / twice_kinetic;
  const double parallel = sqrt(memory) + along * sqrt(fresh);
  return copysign(sqrt(parallel * parallel + rest * fresh), parallel);
}

/// The logarithm of each length is a coordinate with a mass, friction and noise. The kT in its force is from
/// the change of variable, and makes the measure dV. Momenta shrink as the box grows, which keeps the flow
/// Hamiltonian.
FORCELINK_SHARED void move_piston(IntegratorState& state, const StepParameters& parameters,
                                  const Triple<double>& push, double dt) {
  const StepParameters::Piston& piston = parameters.piston;
  const double volume = piston.volume * state.stretch.x * state.stretch.y * state.stretch.z;
  const Triple<double> force =
      push - piston.pressure * volume + Triple<double>{1, 1, 1} * parameters.thermal_energy;
  const Triple<double> free = state.strain_rate + piston.mean.times(force) * (dt / piston.mass);
  const auto limited = [&](double rate) { return fmin(fmax(rate, -piston.most_rate), piston.most_rate); };
  const Triple<double> before{limited(free.x), limited(free.y), limited(free.z)};
  state.strain_rate = before * piston.memory + piston.noise;
  const Triple<double> strain = (before + state.strain_rate) * (dt / 2);
  const Triple<double> growth{exp(strain.x), exp(strain.y), exp(strain.z)};
  state.stretch = state.stretch * growth;
  state.velocity_scale = {1 / growth.x, 1 / growth.y, 1 / growth.z};
}

/// Bitzek et al., Phys. Rev. Lett. 97, 170201 (2006). Returns whether the step that made these sums stands.
/// The ratio of |v| to |F| that steers the next is this one's.
FORCELINK_SHARED bool steer_descent(IntegratorState::Descent& descent, const double* sums) {
  constexpr double first_mixing = 0.1, most_pace = 10, least_pace = 1e-9;
  constexpr uint32_t patience = 5;
  if (sums[StepSums::unsettled] == 0) {
    descent.converged = 1;
    return false;
  }
  if (sums[StepSums::power] < 0) {
    descent = {.pace = fmax(descent.pace / 2, least_pace)};
    return false;
  }
  if (descent.steps_downhill == 0) descent.mixing = first_mixing;
  if (descent.steps_downhill < patience) {
    ++descent.steps_downhill;
  } else {
    descent.pace = fmin(1.1 * descent.pace, most_pace);
    descent.mixing *= 0.99;
  }
  descent.keep = 1 - descent.mixing;
  descent.steer = descent.mixing * sqrt(sums[StepSums::speed_squared] / sums[StepSums::force_squared]);
  return true;
}

/// The least distance between opposite periodic faces of the stretched box.
FORCELINK_SHARED double stretched_width(const StepParameters& parameters, const Triple<double>& stretch) {
  const Matrix<double> n =
      parameters.face_normals.with_columns_times({1 / stretch.x, 1 / stretch.y, 1 / stretch.z});
  return 1 / fmax(norm(Triple<double>{n.xx, n.xy, n.xz}),
                  fmax(norm(Triple<double>{n.yx, n.yy, n.yz}), norm(Triple<double>{n.zx, n.zy, n.zz})));
}

FORCELINK_SHARED void rescale(IntegratorState& state, const StepVariant& variant,
                              const StepParameters& parameters, const StepSums& step, double dt) {
  const double kt = parameters.thermal_energy;
  const Triple<double> momentum = step.vector(StepSums::momentum);  // 0 unless the scheme follows the drift
  state.drift = momentum * (1 / parameters.total_mass);
  const Triple<double> of_drift = momentum * state.drift * parameters.inertia;
  state.thermostat_scale = thermostat_scale(
      parameters.thermostat, kt, step.sums[StepSums::thermal] - (of_drift.x + of_drift.y + of_drift.z));
  state.spin_scale = thermostat_scale(parameters.spin_thermostat, kt, step.sums[StepSums::rotation]);
  if (!variant.has_piston) return;
  // A centre of mass that the thermostat cannot reach still has the whole volume to be in, and pushes with
  // kT.
  const Triple<double> of_centre = Triple<double>{1, 1, 1} * (variant.follows_drift ? kt : 0);
  move_piston(state, parameters, step.vector(StepSums::push) - of_drift + of_centre, dt);
}

/// Ends a step. Returns false if the step is to be thrown away.
FORCELINK_SHARED bool update_bath(IntegratorState& state, const StepVariant& variant,
                                  const StepParameters& parameters, const StepSums& step, double dt) {
  if (variant.method == Method::fire && !steer_descent(state.descent, step.sums)) return false;
  IntegratorState next = state;
  if (variant.rescales) rescale(next, variant, parameters, step, dt);
  const auto follow = [](double& stretch, double wanted) { stretch = wanted > 0 ? wanted : stretch; };
  follow(next.stretch.x, parameters.next_stretch.x);
  follow(next.stretch.y, parameters.next_stretch.y);
  follow(next.stretch.z, parameters.next_stretch.z);
  if (!next.stretch_is_within(parameters.least_stretch, parameters.most_stretch)) {
    const double width = stretched_width(parameters, next.stretch);
    if (width < parameters.least_width * (1 - 1e-14)) {
      state.refused_width = width;
      return false;
    }
  }
  state = next;
  return true;
}

}  // namespace forcelink
