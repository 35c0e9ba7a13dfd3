// What depends on the size of a system. The thresholds were measured with a Lennard-Jones liquid on an H100,
// and are taken to scale with the number of multiprocessors.
#pragma once

#include "cuda/kernels/arguments.hpp"
#include "plan/geometry.hpp"

namespace forcelink::cuda {

struct Tuning {
  Shape passes;  ///< where there are no bricks; of 256 threads at most, which leaves a potential all its
                 ///< registers
  std::uint32_t search_shares;  ///< how many threads divide the nine pencils around a particle
  std::uint32_t brick_size;     ///< 0 for none
  ListTuning lists;             ///< a small system's rebuild is mostly waiting, so it pays to have fewer
};

/// For one rank's particles.
inline Tuning tuning_for(double particles, int multiprocessors, int ranks) {
  const double each = particles / multiprocessors;
  Tuning tuning = each < 128    ? Tuning{{32, 8}, 9, 0, {1.4, 1.4}}
                  : each < 384  ? Tuning{{64, 4}, 3, 0, {1.4, 1.4}}
                  : each < 1024 ? Tuning{{128, 2}, 3, each < 768 ? 0U : 256U, {1}}
                                : Tuning{{}, each < 3000 ? 3U : 1U, each < 1500 ? 256U : 512U, {1}};
  if (ranks > 1) tuning.brick_size = 0;
  if (ranks == 1 && each >= 768)
    tuning.lists = {.skin_factor = 0.8,
                    .sparse_skin_factor = 1.45,
                    .costly_skin_factor = each < 6000 ? 1 : 0.8,
                    .seeks_missing_pairs = true};
  return tuning;
}

}  // namespace forcelink::cuda
