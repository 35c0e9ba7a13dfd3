#pragma once

#include "physics/portable.hpp"

namespace forcelink {

struct Firing;
struct Guide;
struct Pose;
struct Reflector;
struct TriangleGrid;

/// What drives the particles at one step. The arrays are in the device's memory, and null if a run has none.
struct Surroundings {
  double shear_rate = 0;
  const Pose* poses = nullptr;
  const TriangleGrid* grids = nullptr;
  const Guide* guides = nullptr;  ///< by class
  const Reflector* reflectors = nullptr;
  Firing* firings = nullptr;  ///< null unless events are to be tested
  uint32_t firing_room = 0;
};

/// Where a run stands.
struct Instant {
  uint64_t step;
  double time;
  double dt;
  double lag;      ///< how far the stored velocities are behind: dt/2, or 0 before the first step
  double elapsed;  ///< since the stored attributes that have a rate: dt, or 0 before the first step
  float motion;    ///< multiplies the velocities and the noise that potentials see: 1, or 0 for a minimiser
  float dither;    ///< see rounding.hpp
  bool has_inertia = false;  ///< whether the particles move by their velocities
  Surroundings around{};     ///< the StepDriver fills it in
};

}  // namespace forcelink
