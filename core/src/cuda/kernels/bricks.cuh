// Cuts the sorted particles into bricks, and finds the octets of each one's tile.
//
// A *column* is a few pencils across. Its particles are taken bin by bin along x, and cut by count, so bricks
// are of one size whatever the density. One that is too long or too crowded for a tile goes without.
#pragma once

#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>

#include "cuda/kernels/overlap.cuh"
#include "cuda/kernels/tiling.hpp"
#include "physics/grid.hpp"

namespace forcelink::cuda {

inline constexpr uint32_t widest_column = 5, column_threads = 256;
static_assert(widest_column * widest_column <= warp_size &&
              2 * (widest_column + 2) * (widest_column + 2) <= block_size);

struct Column {
  uint32_t y, z;
  uint32_t across_y, across_z;

  [[nodiscard]] __device__ uint32_t pencils() const { return across_y * across_z; }

  /// The starts of the bins of its k-th pencil. They go back and forth, so that each is beside the last.
  [[nodiscard]] __device__ const uint32_t* pencil(const Grid& grid, const uint32_t* bin_starts,
                                                  uint32_t k) const {
    const uint32_t row = k / across_y, place = k % across_y;
    return bin_starts +
           ((z + row) * grid.bins.y + y + (row % 2 == 0 ? place : across_y - 1 - place)) * grid.bins.x;
  }

  [[nodiscard]] __device__ uint32_t count_before(const Grid& grid, const uint32_t* bin_starts,
                                                 uint32_t bin) const {
    uint32_t count = 0;
#pragma unroll
    for (uint32_t row = 0; row < widest_column; ++row) {  // so that all loads are under way at once
      const uint32_t* starts = bin_starts + ((z + row) * grid.bins.y + y) * grid.bins.x;
#pragma unroll
      for (uint32_t k = 0; k < widest_column; ++k)
        count += row < across_z && k < across_y ? starts[k * grid.bins.x + bin] - starts[k * grid.bins.x] : 0;
    }
    return count;
  }
};

/// The particles of a column from `first` on.
struct alignas(16) Cut {
  uint32_t y, z, first;
  uint16_t size;
  uint8_t across_y, across_z;
};

struct Bricklaying {
  BrickView bricks;
  Cut* cuts;
  const ReferencePosition* references;
  const uint32_t* bin_starts;
  Control* control;
  uint32_t particle_count;
  Grid grid;
  Tiling tiling;
  ListRoom room;

  /// How many bins a range is along x.
  [[nodiscard]] __device__ uint32_t halo_bins() const {
    return uint32_t(ceilf(grid.range_along_x * 0x1p-32F * float(grid.bins.x)));
  }
};

struct BrickShape {
  uint32_t width, size;
};

/// Of the shapes that should fit, the one with the fewest slots of its tile for each of its particles.
__device__ BrickShape choose_shape(const Bricklaying& work, float per_bin) {
  const Grid& grid = work.grid;
  const Triple<uint32_t>& reach = work.tiling.own_reach;
  const auto bins_in = [](uint32_t half, int fold, uint32_t bins) {
    return float(half) * float(bins) * 0x1p-31F * float(1U << fold);
  };
  const float longest = bins_in(reach.x, grid.fold.x, grid.bins.x);
  const float widest =
      fminf(bins_in(reach.y, grid.fold.y, grid.bins.y), bins_in(reach.z, grid.fold.z, grid.bins.z));
  BrickShape best{3, work.tiling.most_size};
  float least = INFINITY;
  for (uint32_t size = work.tiling.most_size; size >= brick_threads; size /= 2) {
    for (uint32_t width = 1; width <= widest_column && float(width) <= widest; ++width) {
      const float length = __fdividef(float(size), float(width * width) * per_bin) + 1;
      const float slots =
          float((width + 2) * (width + 2)) * ((length + float(2 * work.halo_bins())) * per_bin + octet_size);
      const bool fits =
          1.15F * length <= longest && 1.15F * slots <= float(work.tiling.most_octets * octet_size);
      if (!fits || slots >= least * float(size)) continue;
      least = __fdividef(slots, float(size));
      best = {width, size};
    }
  }
  return best;
}

/// One block. The shape follows the density around a sample of the particles, which in a droplet is not that
/// of the box.
__global__ void __launch_bounds__(column_threads) cut_columns(const __grid_constant__ Bricklaying work) {
  using Reduce = cub::BlockReduce<float, column_threads>;
  using Scan = cub::BlockScan<uint32_t, column_threads>;
  __shared__ typename Reduce::TempStorage reduce_space;
  __shared__ typename Scan::TempStorage scan_space;
  __shared__ BrickShape shape;
  wait_for_earlier_kernels();
  const Grid& grid = work.grid;
  const uint32_t bin =
      grid.bin_of(work.references[uint64_t{threadIdx.x} * work.particle_count / column_threads]);
  const uint32_t low = bin - min(bin % grid.bins.x, work.halo_bins());
  const uint32_t end = bin + min(grid.bins.x - bin % grid.bins.x, work.halo_bins() + 1);
  const float total =
      Reduce(reduce_space).Sum(float(work.bin_starts[end] - work.bin_starts[low]) / float(end - low));
  if (threadIdx.x == 0) shape = choose_shape(work, total / column_threads);
  __syncthreads();

  const uint32_t along_y = (grid.bins.y + shape.width - 1) / shape.width;
  const uint32_t along_z = (grid.bins.z + shape.width - 1) / shape.width;
  uint32_t bricks = 0;
  for (uint32_t first = 0; first < along_y * along_z; first += column_threads) {
    const uint32_t y = (first + threadIdx.x) % along_y * shape.width,
                   z = (first + threadIdx.x) / along_y * shape.width;
    const Column column{y, z, min(shape.width, grid.bins.y - y),
                        z < grid.bins.z ? min(shape.width, grid.bins.z - z) : 0};
    const uint32_t particles = column.count_before(grid, work.bin_starts, grid.bins.x);
    // A narrow column, at the side of the box, has smaller bricks rather than longer ones.
    const uint32_t most =
        (max(shape.size * column.pencils() / (shape.width * shape.width), 1U) + warp_size - 1) / warp_size *
        warp_size;
    const uint32_t count = (particles + most - 1) / most;
    uint32_t before = 0, of_block = 0;
    Scan(scan_space).ExclusiveSum(count, before, of_block);
    __syncthreads();
    // Even cuts, in whole warps. A short brick's warps would each span many pencils, and have many
    // candidates.
    const uint32_t warps = (particles + warp_size - 1) / warp_size;
    const uint32_t each = warps / max(count, 1U), longer = warps - each * count;
    for (uint32_t k = 0, begin = 0; k < count && bricks + before + k < work.room.bricks; ++k) {
      const uint32_t size = min((k < longer ? each + 1 : each) * warp_size, particles - begin);
      work.cuts[bricks + before + k] = {
          y, z, begin, uint16_t(size), uint8_t(column.across_y), uint8_t(column.across_z)};
      begin += size;
    }
    bricks += of_block;
  }
  if (threadIdx.x != 0) return;
  work.control->needed.bricks = bricks;
  if (bricks > work.room.bricks) work.control->halt_at = 0;
}

__device__ __forceinline__ uint32_t sum_below(uint32_t own) {
  uint32_t sum = own;
  for (uint32_t distance = 1; distance < warp_size; distance *= 2) {
    const uint32_t other = __shfl_up_sync(~0U, sum, distance);
    if (threadIdx.x % warp_size >= distance) sum += other;
  }
  return sum - own;
}

/// Where a column's first particles end.
struct Boundary {
  uint32_t bin;
  uint32_t indices[warp_size];  ///< by pencil
};

/// One warp finds the bin that holds the column's particle `k`, and the end of its first `count`.
__device__ void find_boundary(const Bricklaying& work, const Column& column, uint32_t k, uint32_t count,
                              Boundary& boundary) {
  const uint32_t lane = threadIdx.x % warp_size;
  uint32_t bin = 0;
  for (uint32_t span = work.grid.bins.x; span > 1;) {
    const uint32_t step = (span + warp_size - 1) / warp_size;
    const bool is_before =
        lane * step < span && column.count_before(work.grid, work.bin_starts, bin + lane * step) <= k;
    const uint32_t passed = (__popc(__ballot_sync(~0U, is_before)) - 1) * step;
    bin += passed;
    span = min(step, span - passed);
  }
  const bool has_pencil = lane < column.pencils();
  const uint32_t* starts = column.pencil(work.grid, work.bin_starts, has_pencil ? lane : 0);
  const uint32_t begin = starts[bin], in_bin = has_pencil ? starts[bin + 1] - begin : 0;
  const uint32_t before = __shfl_sync(~0U, sum_below(has_pencil ? begin - starts[0] : 0), warp_size - 1);
  const uint32_t taken = before + sum_below(in_bin);
  boundary.indices[lane] = has_pencil ? begin + min(count - min(count, taken), in_bin) : 0;
  if (lane == 0) boundary.bin = bin;
}

/// Some bins or pencils in a row, with a margin, on a periodic axis. The first `wrapped` are among them.
struct Window {
  __device__ Window(uint32_t low, uint32_t length, uint32_t margin, uint32_t all)
      : count(min(length + 2 * margin, all)),
        first(count == all ? 0 : (low + all - margin) % all),
        wrapped(max(first + count, all) - all) {}

  /// In increasing order.
  __device__ uint32_t operator[](uint32_t k) const { return k < wrapped ? k : first + k - wrapped; }

  uint32_t count, first, wrapped;
};

__device__ __forceinline__ bool is_within(const Triple<uint32_t>& reach, const Triple<uint32_t>& center,
                                          const ReferencePosition& at) {
  return (at.x - center.x + reach.x <= 2 * reach.x) & (at.y - center.y + reach.y <= 2 * reach.y) &
         (at.z - center.z + reach.z <= 2 * reach.z);
}

/// Such a brick needs the search of indices, which is launched only if there have been any of late.
__device__ __forceinline__ void note_untiled(Control& control, const ListRoom& room) {
  control.needed.untiled = 1;
  if (room.untiled == 0) control.halt_at = 0;
}

/// A block for each brick that there is room for.
__global__ void __launch_bounds__(block_size) lay_bricks(const __grid_constant__ Bricklaying work) {
  using Scan = cub::BlockScan<uint32_t, block_size>;
  __shared__ typename Scan::TempStorage scan_space;
  __shared__ Boundary ends[2];
  wait_for_earlier_kernels();
  const uint32_t lane = threadIdx.x % warp_size, warp = threadIdx.x / warp_size;
  const Grid& grid = work.grid;
  const Cut cut = work.cuts[blockIdx.x];
  if (blockIdx.x >= work.control->needed.bricks) {
    if (threadIdx.x == 0) work.bricks.each[blockIdx.x] = {};
    return;
  }
  const Column column{cut.y, cut.z, cut.across_y, cut.across_z};
  if (warp < 2)
    find_boundary(work, column, cut.first + warp * (cut.size - 1), cut.first + warp * cut.size, ends[warp]);
  __syncthreads();

  // Each pencil gives the tile a run of particles, or two across a face of the box.
  const Window xs(ends[0].bin, ends[1].bin + 1 - ends[0].bin, work.halo_bins(), grid.bins.x);
  const Window ys(column.y, column.across_y, 1, grid.bins.y), zs(column.z, column.across_z, 1, grid.bins.z);
  uint32_t first_octet = 0, end_octet = 0;
  if (const uint32_t k = threadIdx.x / 2; k < ys.count * zs.count) {
    const uint32_t* starts =
        work.bin_starts + (zs[k / ys.count] * grid.bins.y + ys[k % ys.count]) * grid.bins.x;
    const bool is_wrapped = threadIdx.x % 2 == 0;
    const uint32_t begin = starts[is_wrapped ? 0 : xs.first];
    const uint32_t end = starts[is_wrapped ? xs.wrapped : xs.first + xs.count - xs.wrapped];
    first_octet = begin / octet_size;
    end_octet = begin < end ? (end - 1) / octet_size + 1 : 0;
  }

  // A folded grid does not tell which of its copies the brick is in, so one of its particles does.
  const uint32_t begin = ends[0].indices[lane], length = ends[1].indices[lane] - begin;
  const ReferencePosition some =
      work.references[__shfl_sync(~0U, begin, __ffs(__ballot_sync(~0U, length > 0)) - 1)];
  const auto middle = [](uint32_t inside, int fold, uint32_t twice_bin, uint32_t bins) {
    return inside +
           uint32_t(int32_t(uint32_t((uint64_t{twice_bin} << 31) / bins) - (inside << fold)) >> fold);
  };
  const Triple<uint32_t> center{middle(some.x, grid.fold.x, ends[0].bin + ends[1].bin + 1, grid.bins.x),
                                middle(some.y, grid.fold.y, 2 * column.y + column.across_y, grid.bins.y),
                                middle(some.z, grid.fold.z, 2 * column.z + column.across_z, grid.bins.z)};

  // Seats go back and forth along the pencils, so that a warp which spans two is still compact.
  const uint32_t first_seat = sum_below(length);
  bool is_compact = true;
#pragma unroll 4
  for (uint32_t first = warp * warp_size; first < cut.size; first += block_size) {
    const uint32_t seat = min(first + lane, cut.size - 1U);
    uint32_t pencil = 0;
    for (uint32_t step = warp_size / 2; step > 0; step /= 2)
      pencil += __shfl_sync(~0U, first_seat, pencil + step) <= seat ? step : 0;
    const uint32_t k = seat - __shfl_sync(~0U, first_seat, pencil),
                   last = __shfl_sync(~0U, length, pencil) - 1;
    const uint32_t i = __shfl_sync(~0U, begin, pencil) + (pencil % 2 == 0 ? k : last - k);
    if (first + lane < cut.size) work.bricks.members[blockIdx.x * work.bricks.most_size + first + lane] = i;
    is_compact &= is_within(work.tiling.own_reach, center, work.references[i]);
  }

  uint32_t taken = 0, place = 0, octets = 0;  // two runs may share an octet
  Scan(scan_space).ExclusiveScan(end_octet, taken, 0U, [](uint32_t a, uint32_t b) { return max(a, b); });
  is_compact = __syncthreads_and(is_compact) != 0;
  first_octet = max(first_octet, taken);
  const uint32_t count = max(end_octet, first_octet) - first_octet;
  Scan(scan_space).ExclusiveSum(count, place, octets);
  octets = is_compact && octets < work.tiling.most_octets ? octets + 1 : 0;
  uint32_t* out = work.bricks.octets_of(blockIdx.x);
  for (uint32_t k = 0; k < count && octets > 0; ++k) out[1 + place + k] = first_octet + k;
  for (uint32_t k = threadIdx.x; k < BrickView::zeros; k += block_size) out[octets + k] = 0;
  if (threadIdx.x != 0) return;
  out[0] = 0;
  work.bricks.each[blockIdx.x] = {center, cut.size, uint16_t(octets)};
  if (octets == 0) note_untiled(*work.control, work.room);
  atomicMax(&work.control->needed.octets, octets);
  if (octets > work.room.octets) work.control->halt_at = 0;
}

}  // namespace forcelink::cuda
