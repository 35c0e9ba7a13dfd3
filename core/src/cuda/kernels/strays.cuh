// Looks around each stray for a pair that the lists lack. See physics/missing_pairs.hpp.
#pragma once

#include "cuda/kernels/arguments.hpp"
#include "cuda/kernels/overlap.cuh"
#include "physics/missing_pairs.hpp"

namespace forcelink::cuda {

template <class Real> struct StraySearch {
  const uint32_t* strays;
  Frame<Real> next;
  const ReferencePosition* references;
  const uint32_t* bin_starts;
  Control* control;
  uint32_t place_in_queue;
  Grids grids;
  ListMargins margins;
};

/// Four threads take each of the nine pencils around a stray. A warp has the same pencil of several strays,
/// and so stays in step.
template <class Real, bool tilted, bool one_range>
__global__ void __launch_bounds__(2 * block_size)
    search_around_strays(const __grid_constant__ StraySearch<Real> search) {
  constexpr uint32_t shares = 9, lanes = 4, batch = 4;
  wait_for_earlier_kernels();
  Control& control = *search.control;
  const uint32_t count = control.strays;
  if (__syncthreads_or(count == 0 || control.halt_at != absent) != 0) return;  // new lists clear the count
  const Matrix<float>& to_range = search.grids.reference_to_range;
  const uint32_t thread = blockIdx.x * blockDim.x + threadIdx.x;
  for (uint32_t job = thread / lanes; job < count * shares; job += gridDim.x * blockDim.x / lanes) {
    const uint32_t i = search.strays[job % count];
    const Stray stray{search.next.reference(i), search.references[i]};
    const float* ranges_squared = one_range ? nullptr : search.grids.ranges_squared(stray.now);
    const auto test_run = [&](uint32_t begin, uint32_t end) {
      for (uint32_t first = begin + thread % lanes; first < end; first += lanes * batch) {
        ReferencePosition others[batch];
#pragma unroll
        for (uint32_t k = 0; k < batch; ++k) others[k] = search.references[min(first + k * lanes, end - 1)];
        const auto limit = [&](uint32_t of_class) { return one_range ? 1 : ranges_squared[of_class]; };
        uint32_t suspects = 0;
#pragma unroll
        for (uint32_t k = 0; k < batch; ++k)
          suspects |= uint32_t{stray.suspects<tilted>(others[k], limit(others[k].particle_class), to_range,
                                                      search.margins)}
                      << k;
        for (; suspects != 0; suspects &= suspects - 1) {
          const ReferencePosition other =
              search.next.reference(min(first + (__ffs(suspects) - 1) * lanes, end - 1));
          if (stray.meets(other, limit(other.particle_class), to_range, search.margins))
            control.halt_at = search.place_in_queue + 1;
        }
      }
    };
    stray.for_each_run<one_range>(search.grids, search.margins, search.bin_starts, {job / count, shares},
                                  test_run);
  }
  if (threadIdx.x == 0 && atomicInc(&control.blocks_done, gridDim.x - 1) == gridDim.x - 1) control.strays = 0;
}

}  // namespace forcelink::cuda
