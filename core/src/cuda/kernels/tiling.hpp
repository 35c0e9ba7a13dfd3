// The limits of bricks and tiles. They follow from the geometry and the GPU alone, so which particles get a
// tile never depends on what a run has met before.
#pragma once

#include "cuda/kernels/arguments.hpp"

namespace forcelink::cuda {

/// A word of a search holds a bit for this many candidates, and a number up to `most_layers` in the rest.
inline constexpr uint32_t candidates_per_word = 28, most_layers = 15;

struct Tiling {
  uint32_t most_size, most_octets, most_candidates;
  float quantum;
  /// How far from its centre a brick's own particles and those of its tile may be, as reference positions.
  Triple<uint32_t> own_reach, tile_reach;
};

}  // namespace forcelink::cuda
