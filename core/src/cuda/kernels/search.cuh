// Lists the neighbours of each particle.
//
// A thread first tests all its candidates and keeps only bit masks, with no branch on the outcome. The warp
// then knows how many rows it needs, takes them from the pool, and unpacks the masks into whole rows in step.
#pragma once

#include "cuda/kernels/arguments.hpp"
#include "physics/grid.hpp"

namespace forcelink::cuda {

struct Search {
  ListView list;
  const Anchor* anchors;
  uint64_t pool_rows;
  Control* control;
  uint32_t particle_count;
  Grids grids;
  const uint32_t* bin_starts;
};

/// Bit k of `near` stands for particle first + k.
struct alignas(8) Hits {
  uint32_t first, near;
};

/// Enough for about 150 neighbours. A thread that has more searches a second time.
inline constexpr int kept_hits = 18;
/// Candidates are tested this many at a time, so the anchors need as many to spare at their end.
inline constexpr int tests_at_once = 4;

template <bool tilted, bool one_range, bool excludes, class Visit>
__device__ __forceinline__ void for_each_hit(const Search& search, uint32_t i, Visit&& visit) {
  const Anchor at = search.anchors[i];
  const float* ranges_squared = one_range ? nullptr : search.grids.ranges_squared(at);
  const LinkView& exclusions = search.list.links[0];
  const LinkSpan excluded = excludes ? exclusions.spans[i] : LinkSpan{};
  search.grids.for_each_run<one_range>(at, search.bin_starts, [&](uint32_t begin, uint32_t end) {
    for (uint32_t first = begin; first < end; first += 32) {
      const uint4* others = reinterpret_cast<const uint4*>(search.anchors + first);
      const int count = min(end - first, 32U);
      uint32_t near = 0;
      int tested = 0;
#pragma unroll 1
      for (; tested < count; tested += tests_at_once, others += tests_at_once) {
#pragma unroll
        for (int k = 0; k < tests_at_once; ++k) {
          const uint4 other = __ldg(others + k);
          const float limit = one_range ? 1 : ranges_squared[other.w];
          const float beyond =
              distance_squared<tilted>(search.grids.anchor_to_range, at, {other.x, other.y, other.z, 0}) -
              limit;
          near = __funnelshift_l(__float_as_uint(beyond), near, 1);  // shifts the sign in
        }
      }
      near = candidates_only(__brev(near) >> (32 - tested), first, end, i);
      for (uint32_t k = 0; k < excluded.count && near != 0; ++k)
        near = without(near, first, __ldg(exclusions.words + excluded.first + k));
      if (near != 0) visit(Hits{first, near});
    }
  });
}

__device__ __forceinline__ uint32_t take_first(Hits& hits) {
  const uint32_t j = hits.first + __ffs(hits.near) - 1;
  hits.near &= hits.near - 1;
  return j;
}

template <bool tilted, bool one_range, bool excludes>
__global__ void __launch_bounds__(block_size) list_neighbors(const __grid_constant__ Search search) {
  __shared__ Hits kept[kept_hits][block_size];
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  const uint32_t lane = i % warp_size;
  uint32_t neighbor_count = 0;
  uint32_t hit_count = 0;
  if (i < search.particle_count) {
    for_each_hit<tilted, one_range, excludes>(search, i, [&](const Hits& hits) {
      if (hit_count < kept_hits) kept[hit_count][threadIdx.x] = hits;
      ++hit_count;
      neighbor_count += __popc(hits.near);
    });
  }

  const uint32_t group_count = (neighbor_count + 3) / 4;
  uint32_t rows = group_count;
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    rows = max(rows, __shfl_xor_sync(~0U, rows, distance));
  // Where a warp's rows lie differs from run to run, and no result depends on it.
  unsigned long long first_row = 0;
  if (lane == 0)
    first_row = atomicAdd(reinterpret_cast<unsigned long long*>(&search.control->rows_needed), rows);
  first_row = __shfl_sync(~0U, first_row, 0);
  if (i >= search.particle_count) return;
  if (first_row + rows > search.pool_rows) {
    search.control->halt_at = 0;
    return;
  }
  if (lane == 0) search.list.first_rows[i / warp_size] = uint32_t(first_row);
  search.list.group_counts[i] = group_count;

  NeighborGroup* column = search.list.pool + first_row * warp_size + lane;
  if (hit_count <= kept_hits) {
    Hits hits{};
    uint32_t next = 0;
    for (uint32_t row = 0; row < group_count; ++row, column += warp_size) {
      uint32_t j[4];
#pragma unroll
      for (uint32_t& index : j) {
        if (hits.near == 0 && next < hit_count) hits = kept[next++][threadIdx.x];
        index = hits.near != 0 ? take_first(hits) : i;
      }
      __stcs(reinterpret_cast<uint4*>(column), {j[0], j[1], j[2], j[3]});
    }
  } else {
    uint32_t written = 0;
    const auto write = [&](uint32_t j) {
      column[uint64_t{written / 4} * warp_size].indices[written % 4] = j;
      ++written;
    };
    for_each_hit<tilted, one_range, excludes>(search, i, [&](Hits hits) {
      while (hits.near != 0) write(take_first(hits));
    });
    while (written % 4 != 0) write(i);
  }
}

}  // namespace forcelink::cuda
