// The ways to move particles. docs/integrators.md gives their equations.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>

#include <forcelink/ramp.hpp>

namespace forcelink {

/// Velocity Verlet.
struct Nve {
  double dt = 0;
};

/// BAOAB. A free particle's velocity decays as exp(-t / damping).
struct Langevin {
  double dt = 0;
  Ramp temperature;
  double damping = 0;
  std::optional<double>
      rotational_damping;  ///< the same for its spin; 0.3 damping, as for a sphere in a liquid
};

/// The limit of Langevin with no inertia: a particle's mobility is damping / mass.
struct Brownian {
  double dt = 0;
  Ramp temperature;
  double damping = 0;
  std::optional<double> rotational_damping;
};

/// Stochastic velocity rescaling. The kinetic energy relaxes in the time `tau`.
struct Nvt {
  double dt = 0;
  Ramp temperature;
  double tau = 0;
};

/// A pressure for each group of axes that scale together, as in {{"xy", 1}, {"z", 2}}. Other axes stay fixed.
using PressureByAxes = std::map<std::string, Ramp>;
using Pressure = std::variant<Ramp, PressureByAxes>;

/// Nvt with a Langevin piston, whose time scale is `tau_p`. One pressure scales all periodic axes together.
struct Npt {
  double dt = 0;
  Ramp temperature;
  double tau = 0;
  std::variant<Ramp, PressureByAxes> pressure;
  double tau_p = 0;
  bool tilts = false;  ///< whether they move too, towards no shear stress
};

/// Minimises the energy, until no particle that can move has a force above `force_tolerance`. Steps are
/// counted, time stands still, and the particles are left at rest.
struct Fire {
  double dt = 0;  ///< to start with, as for dynamics; it grows up to tenfold
  double force_tolerance = 0;
  std::optional<double> max_move;  ///< in one step; by default 5% of the spacing or the cutoff, the lesser
  std::optional<Pressure> pressure{};  ///< to relax the box to, as for Npt
  bool tilts = false;
};

using Integrator = std::variant<Nve, Langevin, Brownian, Nvt, Npt, Fire>;

}  // namespace forcelink
