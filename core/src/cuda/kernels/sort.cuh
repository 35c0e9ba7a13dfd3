// A counting sort of the particles by bin.
#pragma once

#include "cuda/kernels/arguments.hpp"
#include "physics/grid.hpp"

namespace forcelink::cuda {

template <class Real>
__global__ void count_bins(Frame<Real> frame, uint32_t count, Grid grid, uint32_t* bins,
                           uint32_t* bin_sizes) {
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  if (i >= count) return;
  bins[i] = grid.bin_of(frame.anchor(i));
  atomicAdd(bin_sizes + bins[i], 1);
}

/// Fills each bin from its end, and so leaves the bin's start behind.
__global__ void fill_bins(const uint32_t* ranks, uint32_t count, const uint32_t* bins, uint32_t* bin_ends,
                          uint32_t* binned_ranks) {
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  if (i < count) binned_ranks[atomicSub(bin_ends + bins[i], 1) - 1] = ranks[i];
}

template <class Real>
__global__ void move_particles(Particles<Real> from, Particles<Real> to, uint32_t count, const uint32_t* bins,
                               const uint32_t* bin_starts, const uint32_t* binned_ranks, Anchor* anchors) {
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  if (i >= count) return;
  const Anchor anchor = from.frame.anchor(i);
  const uint32_t place = place_in_order(binned_ranks, bin_starts + bins[i], from.labels.ranks[i]);
  to.copy(place, from, i);
  anchors[place] = anchor;
}

}  // namespace forcelink::cuda
