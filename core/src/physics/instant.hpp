#pragma once

#include "physics/portable.hpp"

namespace forcelink {

/// Where a run stands.
struct Instant {
  uint64_t step;
  double time;
  double dt;
  double lag;      ///< how far the stored velocities are behind: dt/2, or 0 before the first step
  double elapsed;  ///< since the stored attributes that have a rate: dt, or 0 before the first step
  float motion;    ///< multiplies the velocities and the noise that potentials see: 1, or 0 for a minimiser
  float dither;    ///< see rounding.hpp
};

}  // namespace forcelink
