// Lists the neighbours of the particles that have a tile.
//
// A warp takes 32 particles. It picks the octets that are near their bounding box, its *candidates*, and
// tests all their distances as a product of matrices. The hits of one particle at one place in the octets
// form a *strand*. A row of the list takes one hit from each of a particle's eight strands, in an order that
// differs from lane to lane, so that the eight lanes which read a tile together meet no conflict of banks.
#pragma once

#include <cuda_fp16.h>

#include "cuda/kernels/bricks.cuh"

namespace forcelink::cuda {

struct TileSearch {
  ListView list;
  const ReferencePosition* references;
  Control* control;
  uint32_t particle_count;
  Matrix<float> reference_to_range;
  Tiling tiling;
  ListRoom room;
};

/// Of an octet, or of a warp's particles. Lengths are in ranges here, and at most 8.
struct alignas(16) Bounds {
  half2 axes[3];   ///< the lowest coordinate, and minus the highest
  uint32_t octet;  ///< as in BrickView::octets
};

/// A particle as a column of the product: its rounded position p, and then |p|^2 less what the rounding could
/// add to a squared distance of 1.
struct alignas(8) Record {
  half2 xy, z_norm;
};

/// A warp's shared memory.
///
/// A *word* has, from its top down, a bit for each of 28 candidates, and then 1 more than the number of its
/// layer. The words are in order of layer, a lane's eight strands, and lane. Lane 4 g + q has the places 2 q
/// and 2 q + 1 of the particles g, g + 8, g + 16 and g + 24. Below them all is a full word that has 0 for its
/// layer, and so stands for padding.
struct SearchSpace {
  /// A strand with more hits than there are rows gives the rest to those with fewer: so many for a particle.
  static constexpr uint32_t most_surplus = 24;
  static constexpr uint32_t words_per_layer = octet_size * warp_size;
  static constexpr uint32_t spare_bytes = most_surplus * octet_size * sizeof(uint16_t);
  static constexpr uint32_t list_bytes = candidates_per_word * sizeof(uint16_t), bottom_bytes = 8;

  static constexpr uint32_t bytes(uint32_t candidates) {
    return spare_bytes + list_bytes + bottom_bytes +
           candidates / candidates_per_word * (list_bytes + words_per_layer * uint32_t{sizeof(uint32_t)});
  }

  __device__ SearchSpace(char* memory, uint32_t most_candidates)
      : spare(reinterpret_cast<uint16_t*>(memory)),
        candidates(reinterpret_cast<uint16_t*>(memory + spare_bytes + list_bytes)),
        words(reinterpret_cast<uint32_t*>(reinterpret_cast<char*>(candidates + most_candidates) +
                                          bottom_bytes)) {
    if (const int lane = threadIdx.x % warp_size; lane < candidates_per_word) candidates[-1 - lane] = 0;
    if (threadIdx.x % warp_size == 0) words[-1] = ~most_layers;
  }

  uint16_t* spare;       ///< surplus slots, of eight particles in turn
  uint16_t* candidates;  ///< the first slot of each
  uint32_t* words;
};

/// The loops that take most of the time are written in PTX, with these, so that they have no branch.
__device__ __forceinline__ uint32_t shared_address(const void* pointer) {
  return uint32_t(__cvta_generic_to_shared(pointer));
}

inline constexpr uint32_t search_bytes_per_octet = sizeof(Bounds) + octet_size * sizeof(Record);

constexpr uint32_t search_bytes(uint32_t octets, uint32_t candidates) {
  return octets * search_bytes_per_octet + brick_threads / warp_size * SearchSpace::bytes(candidates);
}

template <int lanes> __device__ __forceinline__ Bounds bounds_of(const Triple<float>& at, bool is_present) {
  const auto along = [&](float x) {
    half2 ends = __floats2half2_rn(is_present ? x : 50, is_present ? -x : 50);
#pragma unroll
    for (int distance = 1; distance < lanes; distance *= 2)
      ends = __hmin2(ends, __shfl_xor_sync(~0U, ends, distance));
    return ends;
  };
  return {{along(at.x), along(at.y), along(at.z)}};
}

__device__ __forceinline__ Record record_of(const Triple<float>& at, bool is_present) {
  const half2 xy = __floats2half2_rn(at.x, at.y);
  const half z = __float2half_rn(at.z);
  const Triple<float> rounded{__low2float(xy), __high2float(xy), __half2float(z)};
  const float error = fabsf(rounded.x - at.x) + fabsf(rounded.y - at.y) + fabsf(rounded.z - at.z);
  if (!is_present) return {__float2half2_rn(0), __floats2half2_rn(0, 30000)};
  return {xy, __halves2half2(z, __float2half_rd(dot(rounded, rounded) - 2.02F * error))};
}

/// Returns how many there are, and stores as many as there is room for.
__device__ __forceinline__ uint32_t find_candidates(const Bounds& own, const Bounds* bounds, uint32_t octets,
                                                    uint16_t* candidates, uint32_t room) {
  const half limit = __float2half_rn(1.04F);  // each corner is rounded by up to 0.007, and each sum by 0.001
  const uint32_t lane = threadIdx.x % warp_size;
  uint32_t count = 0;
#pragma unroll 2
  for (uint32_t first = 0; first < octets; first += warp_size) {
    const Bounds other = bounds[min(first + lane, octets - 1)];
    half2 squares = __float2half2_rn(0);
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) {
      const half2 gaps = __hmax2(other.axes[axis] + __lowhigh2highlow(own.axes[axis]), __float2half2_rn(0));
      squares = __hfma2(gaps, gaps, squares);
    }
    const bool is_near = (first + lane < octets) & (__low2half(squares) + __high2half(squares) < limit);
    const uint32_t votes = __ballot_sync(~0U, is_near), place = count + __popc(votes & ((1U << lane) - 1));
    if (is_near && place < room) candidates[place] = (first + lane) * octet_size;
    count += __popc(votes);
  }
  return count;
}

/// Shifts a bit into each of four strands: of two particles, at two places in an octet.
__device__ __forceinline__ void test_octet(const uint32_t* rows, const float* norms, uint32_t column,
                                           uint32_t* strands) {
  float beyond[4];
  asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%7, %7, %8, %8};"
      : "=f"(beyond[0]), "=f"(beyond[1]), "=f"(beyond[2]), "=f"(beyond[3])
      : "r"(rows[0]), "r"(rows[1]), "r"(column), "f"(norms[0]), "f"(norms[1]));
#pragma unroll
  for (int k = 0; k < 4; ++k) strands[k] = __funnelshift_l(__float_as_uint(beyond[k]), strands[k], 1);
}

/// Fills the words. For the particle at a, |a - p|^2 - 1 = (-2 a, 1) . (p, |p|^2) + |a|^2 - 1, and a is split
/// into two halves. PTX promises that the products and their sum have at least single precision. No term is
/// over 400, so all their roundings come to less than the margin.
__device__ __forceinline__ void test_candidates(const Triple<float>& at, bool is_present,
                                                const Record* records, const SearchSpace& space,
                                                uint32_t count) {
  constexpr float margin = 1e-3F;
  const uint32_t lane = threadIdx.x % warp_size;
  const Triple<float> factor = at * -2.0F;
  const half2 xy = __floats2half2_rn(factor.x, factor.y), z = __floats2half2_rn(factor.z, 1);
  auto* const exchange = reinterpret_cast<half2*>(space.words);
  exchange[4 * lane] = xy;
  exchange[4 * lane + 1] = z;
  exchange[4 * lane + 2] = __floats2half2_rn(factor.x - __low2float(xy), factor.y - __high2float(xy));
  exchange[4 * lane + 3] = __floats2half2_rn(factor.z - __low2float(z), 0);
  const float norm = is_present ? dot(at, at) - (1 + margin) : 1e4F;
  __syncwarp();
  uint32_t rows[4];
  float norms[4];
#pragma unroll
  for (int m = 0; m < 4; ++m) {
    rows[m] = space.words[m * warp_size + lane];
    norms[m] = __shfl_sync(~0U, norm, m * octet_size + lane / 4);
  }
  __syncwarp();

  const uint32_t own_part = shared_address(records + lane / 4) + lane % 2 * sizeof(half2);
  const auto* fours = reinterpret_cast<const uint2*>(space.candidates);
  uint2 next = *fours;
  for (uint32_t layer = 0; layer * candidates_per_word < count; ++layer) {
    uint32_t strands[octet_size] = {};
    uint32_t tested = 0;
#pragma unroll
    for (; tested < candidates_per_word; tested += 4) {
      if (layer * candidates_per_word + tested >= count) break;
      const uint2 four = next;
      next = *++fours;
#pragma unroll
      for (int k = 0; k < 4; ++k) {
        uint32_t column;
        asm("ld.shared.u32 %0, [%1];"
            : "=r"(column)
            : "r"(__dp2a_lo(k < 2 ? four.x : four.y, uint32_t(sizeof(Record)) << 8 * (k % 2), own_part)));
        test_octet(rows, norms, column, strands);
        test_octet(rows + 2, norms + 2, column, strands + 4);
      }
    }
#pragma unroll
    for (int k = 0; k < octet_size; ++k)
      space.words[layer * SearchSpace::words_per_layer + k * warp_size + lane] =
          strands[k] << (32 - tested) | (layer + 1);
  }
}

/// Takes particle j out of the hits of this lane's particle.
__device__ __forceinline__ void leave_out(uint32_t j, const Bounds* bounds, const SearchSpace& space,
                                          uint32_t count) {
  const auto octet_of = [&](uint32_t candidate) {
    return bounds[space.candidates[candidate] / octet_size].octet;
  };
  uint32_t found = 0;
  for (uint32_t step = 1U << (31 - __clz(count)); step > 0; step /= 2) {
    if (found + step < count && octet_of(found + step) <= j / octet_size) found += step;
  }
  if (octet_of(found) != j / octet_size) return;
  const uint32_t particle = threadIdx.x % warp_size;
  const uint32_t strand = particle / octet_size * 2 + j % 2,
                 lane = particle % octet_size * 4 + j % octet_size / 2;
  space.words[found / candidates_per_word * SearchSpace::words_per_layer + strand * warp_size + lane] &=
      ~(0x80000000U >> found % candidates_per_word);
}

/// A stack of the words that have hits.
struct Strand {
  static constexpr int stride = SearchSpace::words_per_layer * sizeof(uint32_t);

  uint32_t top;  ///< an address
  uint32_t count = 0, word = 0;

  __device__ __forceinline__ void push(uint32_t next, uint32_t bits_of_layer) {
    asm volatile("{ .reg .pred p; st.shared.u32 [%0], %1; setp.gt.u32 p, %1, %3; @p add.u32 %0, %0, %2; }"
                 : "+r"(top)
                 : "r"(next), "n"(stride), "n"(most_layers)
                 : "memory");
    count += __popc(next) - bits_of_layer;
  }

  /// The first slot of the next hit's octet. Once there are no more, that is 0.
  __device__ __forceinline__ uint32_t take(const SearchSpace& space) {
    uint32_t bit, slot;
    asm volatile(
        "{ .reg .pred p; .reg .s32 below; setp.le.u32 p, %0, %5; sub.s32 below, %1, %3;"
        "@p max.s32 %1, below, %4; @p ld.shared.u32 %0, [%1]; bfind.shiftamt.u32 %2, %0; }"
        : "+r"(word), "+r"(top), "=r"(bit)
        : "n"(stride), "r"(shared_address(space.words - 1)), "n"(most_layers));
    word ^= 0x80000000U >> bit;
    const uint32_t in_first_layer =
        shared_address(space.candidates - candidates_per_word) + bit * sizeof(uint16_t);
    asm("ld.shared.u16 %0, [%1];"
        : "=r"(slot)
        : "r"((word & most_layers) * SearchSpace::list_bytes + in_first_layer));
    return slot;
  }
};

/// Moves the hits that eight particles' strands have left into the padding of their other strands. This lane
/// has two strands of one of them, and its half words of the first row at `own`.
__device__ __forceinline__ void place_surplus(Strand* strands, uint32_t rows, const SearchSpace& space,
                                              uint16_t* own) {
  const uint32_t lane = threadIdx.x % warp_size, particle = lane / 4;
  const auto balance = [&](const Strand& strand) {  // its surplus, and above that its padding
    return strand.count > rows ? strand.count - rows : (rows - strand.count) << 16;
  };
  const uint32_t of_lane = balance(strands[0]) + balance(strands[1]);
  uint32_t through = of_lane;
#pragma unroll
  for (uint32_t distance = 1; distance < 4; distance *= 2) {
    const uint32_t other = __shfl_up_sync(~0U, through, distance, 4);
    through += lane % 4 >= distance ? other : 0;
  }
  const uint32_t surplus = __shfl_sync(~0U, through, 3, 4) & 0xffff;
  const uint32_t before[] = {through - of_lane, through - balance(strands[1])};
  uint16_t* const spare = space.spare + particle;
  __syncwarp();
#pragma unroll
  for (uint32_t k = 0; k < 2; ++k) {
    uint16_t* given = spare + (before[k] & 0xffff) * octet_size;
#pragma unroll 1
    for (uint32_t left = strands[k].count; left > rows; --left, given += octet_size)
      *given = strands[k].take(space) + lane % 4 * 2 + k;
  }
  __syncwarp();
#pragma unroll
  for (uint32_t k = 0; k < 2; ++k) {
    const uint32_t first = before[k] >> 16, end = min(first + (balance(strands[k]) >> 16), surplus);
    uint16_t* out = own + (k ^ particle % 2) + strands[k].count * warp_size * octet_size;
#pragma unroll 1
    for (uint32_t next = first; next < end; ++next, out += warp_size * octet_size)
      *out = spare[next * octet_size];
  }
}

/// Place k of the row of particle p has its strand k ^ (p % 8).
__device__ __forceinline__ void write_rows(Strand* strands, uint32_t rows, const SearchSpace& space,
                                           NeighborQuad* first_row) {
  const uint32_t lane = threadIdx.x % warp_size, particle = lane / 4;
  const uint32_t order = particle % 2 == 0 ? 0x5410 : 0x1054;
  const uint32_t places = __byte_perm(lane % 4 * 2, lane % 4 * 2 + 1, order);
  uint32_t* const own = first_row->indices + (lane ^ particle / 2);
  uint32_t* out = own;
#pragma unroll 1
  for (uint32_t row = 0; row < rows; ++row, out += warp_size * quad_size) {
    uint32_t slots[octet_size];
#pragma unroll
    for (int k = 0; k < octet_size; ++k) slots[k] = strands[k].take(space);
#pragma unroll
    for (int k = 0; k < octet_size; k += 2)
      out[k / 2 * warp_size] = __byte_perm(slots[k], slots[k + 1], order) + places;
  }
#pragma unroll
  for (int k = 0; k < octet_size; k += 2)
    place_surplus(strands + k, rows, space, reinterpret_cast<uint16_t*>(own + k / 2 * warp_size));
}

/// Enough for the hits of each of the warp's particles, with a surplus that fits.
__device__ __forceinline__ uint32_t rows_for(const Strand* strands) {
  const auto most_of_a_particle = [&](const auto& of_strand) {
    uint32_t most = 0;
#pragma unroll
    for (int k = 0; k < octet_size; k += 4) {  // two particles at once
      uint32_t sums = of_strand(strands[k]) + of_strand(strands[k + 1]) +
                      ((of_strand(strands[k + 2]) + of_strand(strands[k + 3])) << 16);
      sums += __shfl_xor_sync(~0U, sums, 1);
      sums += __shfl_xor_sync(~0U, sums, 2);
      most = max(most, max(sums & 0xffff, sums >> 16));
    }
    return most;
  };
  uint32_t rows =
      (most_of_a_particle([](const Strand& strand) { return strand.count; }) + octet_size - 1) / octet_size;
#pragma unroll
  for (int distance = 4; distance < warp_size; distance *= 2)
    rows = max(rows, __shfl_xor_sync(~0U, rows, distance));
  const auto surplus = [&](const Strand& strand) { return max(strand.count, rows) - rows; };
  while (__any_sync(~0U, most_of_a_particle(surplus) > SearchSpace::most_surplus)) ++rows;
  return rows;
}

/// Takes rows from the pool, and writes the hits in the words to them.
__device__ __forceinline__ void write_list(const TileSearch& search, const SearchSpace& space,
                                           uint32_t candidates, RowSpan& span) {
  const uint32_t lane = threadIdx.x % warp_size;
  Strand strands[octet_size];
#pragma unroll
  for (int k = 0; k < octet_size; ++k) strands[k].top = shared_address(space.words + k * warp_size + lane);
#pragma unroll 1
  for (uint32_t layer = 0; layer * candidates_per_word < candidates; ++layer) {
    uint32_t words[octet_size];
#pragma unroll
    for (int k = 0; k < octet_size; ++k)
      words[k] = space.words[layer * SearchSpace::words_per_layer + k * warp_size + lane];
#pragma unroll
    for (int k = 0; k < octet_size; ++k) strands[k].push(words[k], __popc(layer + 1));
  }
  const uint32_t rows = rows_for(strands);

  unsigned long long first = 0;
  if (lane == 0) first = atomicAdd(reinterpret_cast<unsigned long long*>(&search.control->needed.rows), rows);
  first = __shfl_sync(~0U, first, 0);
  if (first + rows > search.room.rows) {
    search.control->halt_at = 0;
    return;
  }
  if (lane == 0) span = {uint32_t(first), rows};
  write_rows(strands, rows, space, search.list.pool + first * warp_size);
}

template <bool tilted>
__global__ void __launch_bounds__(brick_threads, 3) search_tiles(const __grid_constant__ TileSearch search) {
  extern __shared__ uint4 search_memory[];
  auto* const bounds = reinterpret_cast<Bounds*>(search_memory);
  auto* const records = reinterpret_cast<Record*>(bounds + search.room.octets);
  const uint32_t lane = threadIdx.x % warp_size;
  const SearchSpace space(reinterpret_cast<char*>(records + search.room.octets * octet_size) +
                              threadIdx.x / warp_size * SearchSpace::bytes(search.room.candidates),
                          search.room.candidates);
  wait_for_earlier_kernels();
  const BrickView& bricks = search.list.bricks;
  const Brick brick = bricks.each[blockIdx.x];
  if (brick.octets == 0 || brick.octets > search.room.octets) return;
  const auto position_of = [&](const ReferencePosition& at) {
    return search.reference_to_range.times<tilted>(
        difference(at, {brick.center.x, brick.center.y, brick.center.z, 0}));
  };

  const auto member = [&](uint32_t k) {
    return bricks.members[blockIdx.x * bricks.most_size + min(k, brick.size - 1U)];
  };
  uint32_t next = member(threadIdx.x);

  constexpr uint32_t batch = octets_at_once * octet_size / brick_threads;
  const uint32_t* octets = bricks.octets_of(blockIdx.x) + threadIdx.x / octet_size;
  const uint32_t slots = brick.octets * octet_size;
  for (uint32_t first = threadIdx.x; first - lane < slots;
       first += batch * brick_threads, octets += octets_at_once) {
    uint32_t indices[batch];
    ReferencePosition references[batch];
#pragma unroll
    for (uint32_t k = 0; k < batch; ++k)
      indices[k] = octets[k * brick_threads / octet_size] * octet_size + lane % octet_size;
#pragma unroll
    for (uint32_t k = 0; k < batch; ++k)
      references[k] = search.references[min(indices[k], search.particle_count - 1)];
#pragma unroll
    for (uint32_t k = 0; k < batch; ++k) {
      const uint32_t slot = first + k * brick_threads;
      if (slot - lane >= slots) break;
      const bool is_present = (slot >= octet_size) & (indices[k] < search.particle_count) &
                              is_within(search.tiling.tile_reach, brick.center, references[k]);
      const Triple<float> at = position_of(references[k]);
      Bounds of_octet = bounds_of<octet_size>(at, is_present);
      of_octet.octet = indices[k] / octet_size;
      if (slot < slots) records[slot] = record_of(at, is_present);
      if (slot < slots && lane % octet_size == 0) bounds[slot / octet_size] = of_octet;
    }
  }
  ReferencePosition next_reference = search.references[next];
  __syncthreads();

  uint32_t most_candidates = 0;
  for (uint32_t k = threadIdx.x; k - lane < brick.size; k += brick_threads) {
    const uint32_t seat = blockIdx.x * bricks.most_size + k, i = next;
    const Triple<float> at = position_of(next_reference);
    next = member(k + brick_threads);
    __syncwarp();
    const uint32_t count = find_candidates(bounds_of<warp_size>(at, true), bounds, brick.octets,
                                           space.candidates, search.room.candidates);
    most_candidates = max(most_candidates, count);
    next_reference = search.references[next];
    if (count > search.room.candidates) continue;
    if (lane < (0 - count) % 4) space.candidates[count + lane] = 0;
    test_candidates(at, k < brick.size, records, space, count);
    __syncwarp();
    leave_out(i, bounds, space, count);
    if (const GroupView& exclusions = search.list.groups[int(GroupKind::excluded_pair)];
        exclusions.words != nullptr) {
      const GroupSpan excluded = exclusions.spans[i];
      for (uint32_t n = 0; n < excluded.count; ++n)
        leave_out(exclusions.words[excluded.first + n], bounds, space, count);
    }
    __syncwarp();
    write_list(search, space, count, search.list.rows[seat / warp_size]);
  }

  if (lane != 0) return;
  if (most_candidates > search.tiling.most_candidates) {
    bricks.each[blockIdx.x].octets = 0;
    return note_untiled(*search.control, search.room);
  }
  if (most_candidates > search.control->needed.candidates)
    atomicMax(&search.control->needed.candidates, most_candidates);
  if (most_candidates > search.room.candidates) search.control->halt_at = 0;
}

}  // namespace forcelink::cuda
