// What all integrators share.
//
// Each integrator is one file here. Its struct has the part that runs on a device, and nve.hpp documents the
// members. Below the struct is the host's part: check() of the user's settings, and fill(), which works out
// the parameters of one step. methods.hpp lists the integrators.
#pragma once

#include "physics/contribution.hpp"
#include "physics/instant.hpp"
#include "physics/philox.hpp"
#include "physics/rotor.hpp"
#include "physics/sums.hpp"

#ifndef __CUDACC_RTC__
#include <forcelink/integrators.hpp>
#include <forcelink/system.hpp>
#endif

#ifndef __CUDACC__
#include "system/arguments.hpp"
#include "system/box.hpp"
#endif

namespace forcelink {

/// In the order of the alternatives of Integrator. The last is a Fire that has a pressure.
enum class Method { nve, langevin, brownian, nvt, npt, fire, fire_with_box };

enum class Role : unsigned char { thermostatted, unthermostatted, frozen };

/// What a GPU's kernels are compiled for, beside the forces.
struct StepVariant {
  Method method;
  bool moves_box;
  bool moves_tilts;
  bool is_sheared;
  bool is_guided;  ///< some motion is prescribed, or some wall reflects
  bool conserves_momentum;
  bool has_roles;  ///< some particles are frozen or unthermostatted
  bool flat;       ///< two dimensions
  bool has_force_buffer;
  bool is_held;  ///< by constraints or as rigid bodies
  ColumnLayout columns;
};

#ifndef __CUDACC_RTC__
/// What fill() is told of the run, at one step.
struct StepFacts {
  std::uint64_t step, noise_seed;
  UnitFactors units;
  Box box;                                 ///< with no stretch
  double freedoms;                         ///< of the particles that can move
  double thermal_freedoms, spin_freedoms;  ///< of the thermostatted particles
  double particle_count, total_mass;
  double neighbor_distance;  ///< no more than the longest cutoff
  bool is_stiff;             ///< pair forces or bonds act
  double held_moment;        ///< see Clusters::second_moment
  double spacing, longest_move;
};

#endif

#ifndef __CUDACC__
inline void check_temperature(const Ramp& temperature) {
  check_ramp("temperature", temperature);
  if (const double least = std::min(temperature.from, temperature.to); least < 0)
    throw ArgumentError("temperature", fmt::format("{} is negative", least));
}
#endif

}  // namespace forcelink
