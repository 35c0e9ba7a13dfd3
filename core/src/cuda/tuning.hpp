// What depends on the size of a system. The thresholds were measured with a Lennard-Jones liquid on an H100,
// and are taken to scale with the number of multiprocessors.
#pragma once

#include "cuda/kernels/arguments.hpp"

namespace forcelink::cuda {

struct Tuning {
  Shape passes;  ///< of 256 threads at most, which leaves a potential all its registers
  bool shares_search;
  double skin_factor;  ///< a small system's rebuild is mostly waiting, so it pays to have fewer
};

inline Tuning tuning_for(double particles, int multiprocessors) {
  const double each = particles / multiprocessors;
  if (each < 128) return {{32, 8}, true, 1.4};
  if (each < 384) return {{64, 4}, true, 1.4};
  if (each < 1024) return {{128, 2}, true, 1};
  return {{}, each < 3000, 1};
}

}  // namespace forcelink::cuda
