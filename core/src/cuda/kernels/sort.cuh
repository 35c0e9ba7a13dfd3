// A counting sort of the particles by bin, and what must follow them to their new places.
#pragma once

#include <cub/block/block_scan.cuh>

#include "cuda/kernels/arguments.hpp"
#include "cuda/kernels/overlap.cuh"
#include "physics/grid.hpp"

namespace forcelink::cuda {

/// `bin_sizes` must start at 0.
template <class Real>
__global__ void count_bins(Particles<Real> particles, Census census, bool references_kept,
                           const __grid_constant__ Grids grids, uint32_t* bins, uint32_t* bin_sizes) {
  wait_for_earlier_kernels();
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  if (i >= census.count) return;
  const uint32_t bin = bins[i] = grids.bin_of(particles.next_reference(i, references_kept), i, census);
  if (bin != absent) atomicAdd(bin_sizes + bin, 1);
}

/// Counts `bin_sizes` down to 0 again.
__global__ void fill_bins(const uint32_t* ordinals, uint32_t count, const uint32_t* bins,
                          const uint32_t* bin_starts, uint32_t* bin_sizes, uint32_t* binned_ordinals) {
  wait_for_earlier_kernels();
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  const uint32_t bin = i < count ? bins[i] : absent;
  if (bin != absent) binned_ordinals[bin_starts[bin] + atomicSub(bin_sizes + bin, 1) - 1] = ordinals[i];
}

/// With no `bins`, it goes by ordinal; with ghosts, they get each particle's place. `indices` gets the
/// place of each ordinal, unless it is null. It clears `control` too, which saves a launch.
template <class Real>
__global__ void move_particles(Particles<Real> from, Particles<Real> to, uint32_t count, bool references_kept,
                               uint32_t* bins, const uint32_t* bin_starts, const uint32_t* binned_ordinals,
                               uint32_t* indices, Control* control) {
  wait_for_earlier_kernels();
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  if (i == 0) control->clear();
  if (i >= count || (from.is_distributed && bins[i] == absent)) return;
  const uint32_t ordinal = from.labels.ordinals[i];
  const uint32_t place =
      bins == nullptr ? ordinal : place_in_order(binned_ordinals, bin_starts + bins[i], ordinal);
  if (from.is_distributed) bins[i] = place;
  to.take(place, from, i, references_kept);
  if (indices != nullptr) indices[ordinal] = place;
}

/// Copies a GroupList, with indices for ordinals, so that the entries of a block of particles lie together.
/// Where they lie differs from run to run, and no result depends on it. `*placed` must start at 0.
template <GroupKind kind>
__global__ void __launch_bounds__(block_size)
    place_groups(const uint32_t* starts, const uint32_t* words, const uint32_t* ordinals,
                 const uint32_t* indices, uint32_t count, GroupView to, uint32_t* placed) {
  constexpr uint32_t width = traits_of(kind).width(), partners = traits_of(kind).partners();
  using Scan = cub::BlockScan<uint32_t, block_size>;
  __shared__ typename Scan::TempStorage scan_space;
  __shared__ uint32_t block_first;
  wait_for_earlier_kernels();
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  const uint32_t source = i < count ? starts[ordinals[i]] : 0;
  GroupSpan span{0, i < count ? starts[ordinals[i] + 1] - source : 0};
  uint32_t block_entries = 0;
  Scan(scan_space).ExclusiveSum(span.count, span.first, block_entries);
  if (threadIdx.x == 0) block_first = atomicAdd(placed, block_entries);
  __syncthreads();
  if (i >= count) return;
  span.first += block_first;
  to.spans[i] = span;
  for (uint32_t entry = 0; entry < span.count; ++entry) {
    const uint32_t* from = words + uint64_t{source + entry} * width;
    uint32_t* out = to.words + uint64_t{span.first + entry} * width;
#pragma unroll
    for (uint32_t k = 0; k < width; ++k) out[k] = k < partners ? indices[from[k]] : from[k];
  }
}

/// Marks the blocks of a pass that may meet a ghost, and notes a bonded partner that is not here at all.
__global__ void mark_borders(ListView list, const ReferencePosition* references, Census census,
                             uint32_t block_particles, uint32_t* lacks_partners) {
  wait_for_earlier_kernels();
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  if (i >= census.owned) return;
  uint32_t highest = 0;
#pragma unroll
  for (int kind = 0; kind < group_kinds; ++kind) {
    const GroupTraits traits = traits_of(GroupKind(kind));
    const GroupView& groups = list.groups[kind];
    const GroupSpan span = traits.acts && groups.words != nullptr ? groups.spans[i] : GroupSpan{};
    for (uint32_t k = 0; k < span.count * traits.width(); ++k) {
      if (k % traits.width() < traits.partners())
        highest = max(highest, groups.words[uint64_t{span.first} * traits.width() + k]);
    }
  }
  if (highest == absent) *lacks_partners = 1;
  if (highest >= census.owned || !census.interior.contains(references[i]))
    list.borders[i / block_particles] = true;
}

}  // namespace forcelink::cuda
