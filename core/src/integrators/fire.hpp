// The minimiser of Bitzek et al., Phys. Rev. Lett. 97, 170201 (2006). The ratio of |v| to |F| that steers a
// step is that of the step before.
#pragma once

#include "integrators/barostat.hpp"
#include "physics/sums.hpp"

namespace forcelink::integrators {

struct Fire : Nve {
  static constexpr const char* name = "Fire";
  static constexpr bool has_inertia = false, is_minimizer = true, has_state = true;

  struct Parameters {
    double force_tolerance, max_move;
  };

  /// A velocity v becomes keep v + steer F.
  struct State {
    double pace = 1;  ///< the time step over the first one
    double mixing = 0, keep = 0, steer = 0;
    uint32_t steps_downhill = 0, converged = 0;
  };

  struct Sums {
    double power, speed_squared, force_squared;
    double unsettled;  ///< how many forces are above the tolerance
  };
  static FORCELINK_SHARED constexpr int sum_count(const StepVariant& /*variant*/) { return 4; }

  /// In double precision, as the squares of the forces between overlapping particles pass the range of
  /// single.
  template <class Step, class Real>
  static FORCELINK_SHARED Triple<Real> translate(const Step& step, uint32_t /*i*/, Role /*role*/,
                                                 Motion<Real>& motion, const Triple<Real>& force,
                                                 Sums& sums) {
    const Parameters& own = step.parameters.fire;
    const State& state = step.state.fire;
    const Triple<double> f = force.template as<double>();
    const double dt = step.now.dt * state.pace;
    Triple<double> v = motion.velocity.template as<double>() * state.keep;
    sums.power += dot(f, v);
    v += f * (state.steer + dt * step.parameters.inverse_inertia / motion.mass);
    if (const double move = norm(v) * dt; move > own.max_move) v = v * (own.max_move / move);
    sums.speed_squared += dot(v, v);
    sums.force_squared += dot(f, f);
    sums.unsettled += norm(f) <= own.force_tolerance ? 0 : 1;
    motion.velocity = v.as<Real>();
    return (v * dt).template as<Real>();
  }

  /// As if the particle's mass were at its radius of gyration, and the torque a force there.
  template <class Step>
  static FORCELINK_SHARED void rotate(const Step& step, uint32_t i, Role role, Rotor& body,
                                      const Triple<double>& torque, Sums& sums) {
    auto rim = step.particles.frame.motions[i];
    using Real = decltype(rim.mass);
    const double radius = root(fmax(body.inertia.x, fmax(body.inertia.y, body.inertia.z)) / rim.mass);
    if (radius == 0) return;
    rim.velocity = (body.spin * radius).template as<Real>();
    const Triple<Real> arc =
        translate(step, i, role, rim, (body.in_own_axes(torque) * (1 / radius)).template as<Real>(), sums);
    body.rotate(arc.template as<double>() * (1 / radius));
    body.spin = rim.velocity.template as<double>() * (1 / radius);
  }

  static FORCELINK_SHARED bool finish(auto& all, const StepVariant& /*variant*/, const auto& /*parameters*/,
                                      const Sums& sums, double /*dt*/) {
    constexpr double first_mixing = 0.1, most_pace = 10, least_pace = 1e-9;
    constexpr uint32_t patience = 5;
    State& state = all.fire;
    if (sums.unsettled == 0) {
      state.converged = 1;
      return false;
    }
    if (sums.power < 0) {
      state = {.pace = fmax(state.pace / 2, least_pace)};
      return false;
    }
    if (state.steps_downhill == 0) state.mixing = first_mixing;
    if (state.steps_downhill < patience) {
      ++state.steps_downhill;
    } else {
      state.pace = fmin(1.1 * state.pace, most_pace);
      state.mixing *= 0.99;
    }
    state.keep = 1 - state.mixing;
    state.steer = state.mixing * sqrt(sums.speed_squared / sums.force_squared);
    return true;
  }
};

/// Fire with the strains of the box as further coordinates, so that it minimises the enthalpy.
struct FireWithBox : Fire {
  static constexpr const char* name = "FireWithBox";
  static constexpr bool has_barostat = true;

  struct Parameters {
    PressureTarget target;
    /// A strain times this moves as a particle of the mean `mass` does. For N particles that are a apart it
    /// is a sqrt(N), which makes the box about as stiff as a bond.
    double length, mass;
    double most_strain;  ///< in one step
    double tolerance;    ///< of the pressure times the volume
  };

  struct Sums {
    Fire::Sums particles;
    SymmetricTensor virial;
  };
  static FORCELINK_SHARED constexpr int sum_count(const StepVariant& /*variant*/) {
    return count_of_sums<Sums>;
  }

  template <class Step, class Real>
  static FORCELINK_SHARED Triple<Real> translate(const Step& step, uint32_t i, Role role,
                                                 Motion<Real>& motion, const Triple<Real>& force,
                                                 Sums& sums) {
    return Fire::translate(step, i, role, motion, force, sums.particles);
  }

  template <class Step>
  static FORCELINK_SHARED void rotate(const Step& step, uint32_t i, Role role, Rotor& body,
                                      const Triple<double>& torque, Sums& sums) {
    Fire::rotate(step, i, role, body, torque, sums.particles);
  }

  template <class Step, class Real>
  static FORCELINK_SHARED void add_up(const Step& step, Role /*role*/, const Motion<Real>& /*motion*/,
                                      const ForceTorque<Real>& total, Sums& sums) {
    sums.virial.diagonal += total.virial.template as<double>();
    if (step.variant.moves_tilts) sums.virial.off_diagonal += total.shear_virial.template as<double>();
  }

  static FORCELINK_SHARED Deformation next_growth(const auto& state, const auto& /*parameters*/,
                                                  double /*dt*/) {
    return Deformation::by(state.box.late_strain);
  }

  static FORCELINK_SHARED bool finish(auto& state, const StepVariant& variant, const auto& parameters,
                                      const Sums& sums, double first_dt) {
    const Parameters& own = parameters.fire_with_box;
    const SymmetricTensor imbalance = own.target.imbalance(sums.virial, state.stretch, parameters);
    const SymmetricTensor force = imbalance * (1 / own.length);
    const double dt = first_dt * state.fire.pace;
    Fire::Sums all = sums.particles;
    SymmetricTensor v = state.box.strain_rate * (own.length * state.fire.keep);
    all.power += dot(force, v);
    v.add(force, state.fire.steer + dt * parameters.inverse_inertia / own.mass);
    if (const double strain = sqrt(dot(v, v)) * dt / own.length; strain > own.most_strain)
      v = v * (own.most_strain / strain);
    all.speed_squared += dot(v, v);
    all.force_squared += dot(force, force);
    all.unsettled += sqrt(dot(imbalance, imbalance)) <= own.tolerance ? 0 : 1;

    const SymmetricTensor strain = v * (dt / own.length);
    const Deformation growth = Deformation::by(variant.is_held ? state.box.late_strain : strain);
    state.box = {};
    if (!Fire::finish(state, variant, parameters, all, first_dt)) return false;
    state.box = {v * (1 / own.length), variant.is_held ? strain : SymmetricTensor{}};
    state.stretch = growth.after(state.stretch);
    return true;
  }
};

#ifndef __CUDACC__
inline void check(const forcelink::Fire& settings, const Box& box) {
  check_positive("force_tolerance", settings.force_tolerance);
  if (settings.max_move) check_positive("max_move", *settings.max_move);
  if (settings.pressure) check_pressure(*settings.pressure, settings.tilts, box);
  if (settings.tilts && !settings.pressure) throw ArgumentError("tilts", R"(it needs a "pressure")");
}

inline void fill(auto& parameters, const forcelink::Fire& settings, const StepFacts& facts) {
  const double usual_move = 0.05 * std::min(facts.spacing, facts.longest_move);
  parameters.fire = {settings.force_tolerance,
                     std::min(settings.max_move.value_or(usual_move), 0.9 * facts.longest_move)};
  if (!settings.pressure) return;
  const double count = facts.particle_count, apart = facts.neighbor_distance;
  parameters.fire_with_box = {target_of(*settings.pressure, settings.tilts, facts), apart * std::sqrt(count),
                              facts.total_mass / count, 0.005, settings.force_tolerance * count * apart};
}
#endif

}  // namespace forcelink::integrators
