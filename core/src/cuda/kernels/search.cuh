// Lists the neighbours of each particle.
//
// A thread first tests all its candidates and keeps only bit masks, with no branch on the outcome. The warp
// then knows how many rows it needs, takes them from the pool, and unpacks the masks into whole rows in step.
#pragma once

#include "cuda/kernels/loads.cuh"
#include "cuda/kernels/overlap.cuh"
#include "cuda/kernels/sharing.cuh"
#include "physics/grid.hpp"

namespace forcelink::cuda {

struct Search {
  ListView list;
  const ReferencePosition* references;
  uint64_t pool_rows;
  Control* control;
  uint32_t particle_count;
  Grids grids;
  const uint32_t* bin_starts;
  Region interior;
};

/// Bit k of `in_range` stands for particle first + k.
struct alignas(8) Hits {
  uint32_t first, in_range;
};

/// Candidates are tested this many at a time, so the reference positions need as many to spare at their end.
inline constexpr int tests_at_once = 4;

template <class Threads, bool tilted, bool one_range, bool excludes, bool has_ghosts, class Visit>
__device__ __forceinline__ void for_each_hit(const Search& search, uint32_t i, Visit&& visit) {
  const SearchShare share{Threads::share(), Threads::shares};
  const ReferencePosition at = search.references[i];
  const float* ranges_squared = one_range ? nullptr : search.grids.ranges_squared(at);
  const GroupView& exclusions = search.list.groups[int(GroupKind::excluded_pair)];
  const GroupSpan excluded = excludes ? exclusions.spans[i] : GroupSpan{};
  const auto test_run = [&](uint32_t begin, uint32_t end) {
    for (uint32_t first = begin; first < end; first += 32) {
      const uint4* others = reinterpret_cast<const uint4*>(search.references + first);
      const int count = min(end - first, 32U);
      uint32_t in_range = 0;
      int tested = 0;
#pragma unroll 1
      for (; tested < count; tested += tests_at_once, others += tests_at_once) {
#pragma unroll
        for (int k = 0; k < tests_at_once; ++k) {
          const uint4 other = load_here(others + k);
          const float limit = one_range ? 1 : ranges_squared[other.w];
          const float beyond =
              distance_squared<tilted>(search.grids.reference_to_range, at, {other.x, other.y, other.z, 0}) -
              limit;
          in_range = __funnelshift_l(__float_as_uint(beyond), in_range, 1);  // shifts the sign in
        }
      }
      in_range = candidates_only(__brev(in_range) >> (32 - tested), first, end, i);
      for (uint32_t k = 0; k < excluded.count && in_range != 0; ++k)
        in_range = without(in_range, first, exclusions.words[excluded.first + k]);
      if (in_range != 0) visit(Hits{first, in_range});
    }
  };
  if constexpr (has_ghosts) {
    search.grids.for_each_run<one_range>(at, search.bin_starts, search.interior, share, test_run);
  } else {
    search.grids.for_each_run<one_range>(at, search.bin_starts, share, test_run);
  }
}

__device__ __forceinline__ uint32_t take_first(Hits& hits) {
  const uint32_t j = hits.first + __ffs(hits.in_range) - 1;
  hits.in_range &= hits.in_range - 1;
  return j;
}

/// The first row of the warp's stretch, which may pass the end of the pool. Where it lies differs from run to
/// run, and no result depends on it.
template <class Threads> __device__ __forceinline__ uint64_t take_rows(const Search& search, uint32_t rows) {
  unsigned long long taken = 0;
  if (Threads::share() == 0 && threadIdx.x % warp_size == 0)
    taken = atomicAdd(reinterpret_cast<unsigned long long*>(&search.control->needed.rows), rows);
  uint64_t first_row = 0;
  Threads::exchange(__shfl_sync(~0U, taken, 0), [&](uint32_t, uint64_t row) { first_row += row; });
  return first_row;
}

/// Writes rows `begin` to `end` of particle i's column, from its first `slots` kept hits.
template <uint32_t stride>
__device__ __forceinline__ void unpack_rows(const Hits* kept, uint32_t slots, uint32_t begin, uint32_t end,
                                            uint32_t i, NeighborQuad* column) {
  Hits hits{};
  uint32_t slot = 0;
  const auto refill = [&] {
    if (hits.in_range == 0 && slot < slots) hits = kept[slot++ * stride];
  };
  if (begin > 0) {
    uint32_t to_skip = begin * quad_size;
    for (refill(); to_skip >= __popc(hits.in_range); refill()) {
      to_skip -= __popc(hits.in_range);
      hits.in_range = 0;
    }
    for (; to_skip > 0; --to_skip) take_first(hits);
  }
  for (uint32_t row = begin; row < end; ++row) {
    uint32_t j[quad_size];
#pragma unroll
    for (uint32_t& index : j) {
      refill();
      index = hits.in_range != 0 ? take_first(hits) : i;
    }
    __stcs(reinterpret_cast<uint4*>(column + row * warp_size), {j[0], j[1], j[2], j[3]});
  }
}

/// What one search found for a particle.
struct Finds {
  uint32_t count;
  uint32_t slots;  ///< that its hits take
};

/// Looking out for ghosts where there are none would cost 3% of a run.
template <class Threads, bool tilted, bool one_range, bool excludes, bool has_ghosts>
__global__ void __launch_bounds__(Threads::threads) list_neighbors(const __grid_constant__ Search search) {
  // One thread keeps about 150 neighbours, three keep 250, and nine keep 1,500. A particle that has more is
  // searched a second time.
  constexpr bool is_shared = Threads::shares > 1;
  constexpr uint32_t most_slots = !is_shared ? 18 : Threads::shares == 3 ? 30 : 126;
  constexpr uint32_t own_slots = !is_shared ? most_slots : 2 * most_slots / Threads::shares;
  __shared__ Hits kept[most_slots][Threads::particles];
  wait_for_earlier_kernels();
  const uint32_t seat = Threads::particle();
  uint32_t i = seat;
  if (const BrickView& bricks = search.list.bricks; bricks.each != nullptr) {
    const Brick brick = bricks.each[seat / bricks.most_size];
    if (brick.octets > 0 || (seat - Threads::place()) % bricks.most_size >= brick.size)
      return;  // the whole block
    i = seat % bricks.most_size < brick.size ? bricks.members[seat] : absent;
  }
  const SearchShare share{Threads::share(), Threads::shares};
  Hits own[own_slots];  // until it is known where they go
  Finds found{};
  if (i < search.particle_count) {
    for_each_hit<Threads, tilted, one_range, excludes, has_ghosts>(search, i, [&](const Hits& hits) {
      if (found.slots < own_slots)
        (is_shared ? own[found.slots] : kept[found.slots][Threads::place()]) = hits;
      found = {found.count + __popc(hits.in_range), found.slots + 1};
    });
  }
  if (found.slots > own_slots) found.slots = most_slots + 1;

  Finds all{}, before{};
  Threads::exchange(found, [&](uint32_t by, const Finds& its) {
    if (by == share.index) before = all;
    all = {all.count + its.count, all.slots + its.slots};
  });
  const bool are_kept = all.slots <= most_slots;
  // The barriers of take_rows() follow this.
  for (uint32_t k = 0; is_shared && are_kept && k < found.slots; ++k)
    kept[before.slots + k][Threads::place()] = own[k];
  const uint32_t quad_count = (all.count + quad_size - 1) / quad_size;
  uint32_t rows = quad_count;
  for (int distance = warp_size / 2; distance > 0; distance /= 2)
    rows = max(rows, __shfl_xor_sync(~0U, rows, distance));
  const uint64_t first_row = take_rows<Threads>(search, rows);
  if (i >= search.particle_count) return;
  if (first_row + rows > search.pool_rows) {
    search.control->halt_at = 0;
    return;
  }
  if (share.index == 0) {
    if (seat % warp_size == 0) search.list.rows[seat / warp_size] = {uint32_t(first_row), rows};
    search.list.quad_counts[seat] = quad_count;
  }

  NeighborQuad* column = search.list.pool + first_row * warp_size + seat % warp_size;
  if (are_kept) {
    const uint32_t begin = rows * share.index / share.count;
    const uint32_t end = min(rows * (share.index + 1) / share.count, quad_count);
    if (begin < end)
      unpack_rows<Threads::particles>(&kept[0][Threads::place()], all.slots, begin, end, i, column);
    return;
  }
  uint32_t written = before.count;
  const auto write = [&](uint32_t j) {
    column[uint64_t{written / quad_size} * warp_size].indices[written % quad_size] = j;
    ++written;
  };
  for_each_hit<Threads, tilted, one_range, excludes, has_ghosts>(search, i, [&](Hits hits) {
    while (hits.in_range != 0) write(take_first(hits));
  });
  while (share.index == share.count - 1 && written % quad_size != 0) write(i);
}

}  // namespace forcelink::cuda
