// A counting sort of the particles by bin, and what must follow them to their new places.
#pragma once

#include <cub/block/block_reduce.cuh>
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

inline constexpr uint32_t scan_threads = 512, scan_batch = 4 * scan_threads;

/// An exclusive sum, in one launch where CUB's takes two, for which a small system would wait.
///
/// There are at most `scan_threads` blocks, and each has `batches` of the bins. It posts its total beside the
/// number of this sort, and waits for those of the blocks before it.
__global__ void __launch_bounds__(scan_threads)
    find_bin_starts(const uint32_t* sizes, uint32_t* starts, uint32_t count, uint32_t batches,
                    uint32_t sort_number, volatile uint64_t* posted) {
  using Reduce = cub::BlockReduce<uint32_t, scan_threads>;
  using Scan = cub::BlockScan<uint32_t, scan_threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Reduce::TempStorage reduce_space;
  __shared__ typename Scan::TempStorage scan_space;
  wait_for_earlier_kernels();
  const uint64_t first = uint64_t{blockIdx.x} * batches * scan_batch + 4 * threadIdx.x;
  const auto size_of = [&](uint64_t bin) { return bin < count ? sizes[bin] : 0; };
  uint32_t total = 0;
  for (uint64_t k = 0; k < batches; ++k) {
    for (uint32_t n = 0; n < 4; ++n) total += size_of(first + k * scan_batch + n);
  }
  total = Reduce(reduce_space).Sum(total);
  if (threadIdx.x == 0) posted[blockIdx.x] = uint64_t{sort_number} << 32 | total;

  uint64_t earlier = 0;
  while (threadIdx.x < blockIdx.x && (earlier = posted[threadIdx.x]) >> 32 != sort_number) continue;
  uint32_t before = 0, unused = 0;
  Scan(scan_space).ExclusiveSum(uint32_t(earlier), unused, before);
  for (uint64_t bin = first; bin < first + uint64_t{batches} * scan_batch; bin += scan_batch) {
    uint32_t own[] = {size_of(bin), size_of(bin + 1), size_of(bin + 2), size_of(bin + 3)};
    __syncthreads();
    Scan(scan_space).ExclusiveSum(own, own, total);
    for (uint32_t n = 0; n < 4; ++n) {
      if (bin + n < count) starts[bin + n] = before + own[n];
    }
    before += total;
  }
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
