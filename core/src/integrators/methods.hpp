// The list of integrators, and the structs that hold what each of them declares.
#pragma once

#include "integrators/brownian.hpp"
#include "integrators/fire.hpp"
#include "integrators/npt.hpp"

namespace forcelink {

/// Returns visit(integrator), for an empty object of the method's struct.
template <class Visit> FORCELINK_SHARED constexpr auto with_integrator(Method method, Visit visit) {
  switch (method) {
    case Method::langevin:
      return visit(integrators::Langevin{});
    case Method::brownian:
      return visit(integrators::Brownian{});
    case Method::nvt:
      return visit(integrators::Nvt{});
    case Method::npt:
      return visit(integrators::Npt{});
    case Method::fire:
      return visit(integrators::Fire{});
    case Method::fire_with_box:
      return visit(integrators::FireWithBox{});
    case Method::nve:
      break;
  }
  return visit(integrators::Nve{});
}

/// The constants of an integrator's struct, for code that is not compiled for one. See nve.hpp.
struct MethodTraits {
  const char* name;
  bool has_inertia, is_minimizer, is_stochastic, has_state, has_barostat;
};

FORCELINK_SHARED constexpr MethodTraits traits_of(Method method) {
  return with_integrator(method, []<class I>(I) {
    return MethodTraits{I::name,          I::has_inertia, I::is_minimizer,
                        I::is_stochastic, I::has_state,   I::has_barostat};
  });
}

FORCELINK_SHARED constexpr int sum_count(const StepVariant& variant) {
  return with_integrator(variant.method, [&]<class I>(I) { return I::sum_count(variant); });
}

/// No integrator has more named sums.
inline constexpr int max_step_sums = 11;

/// What a ramp asks of the box in one step, and how far it may go.
struct BoxParameters {
  Triple<double> next_stretch;         ///< 0 along an axis with no ramp
  double least_stretch, most_stretch;  ///< that the neighbour lists allow
  double shear;                        ///< the strain that the step adds

  [[nodiscard]] FORCELINK_SHARED Deformation shearing() const { return {{1, 1, 1}, {shear, 0, 0}}; }
};

/// The settings for one step. All that does not depend on the particles is worked out by the host.
struct StepParameters {
  double inertia, inverse_inertia;  ///< energy per (mass times velocity squared)
  double thermal_energy;            ///< kT
  uint64_t noise_key;
  SymmetricTensor buffer_virial;  ///< of the forces in the force buffer
  double tail_virial;             ///< along each axis, times the volume
  BoxParameters box;

  integrators::Langevin::Parameters langevin;
  integrators::Brownian::Parameters brownian;
  integrators::Nvt::Parameters nvt;
  integrators::Npt::Parameters npt;
  integrators::Fire::Parameters fire;
  integrators::FireWithBox::Parameters fire_with_box;
};

/// What a run changes that belongs to no particle.
struct IntegratorState {
  Deformation stretch;  ///< of the box, from that of the Geometry
  integrators::Nvt::State nvt;
  integrators::BoxMotion box;
  integrators::Fire::State fire;

  /// What is left once the velocities have caught up with the positions.
  [[nodiscard]] FORCELINK_SHARED IntegratorState synchronized() const {
    return {.stretch = stretch, .box = box};
  }
};

}  // namespace forcelink
