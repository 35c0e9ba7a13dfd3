// The two passes over the particles. All motion comes from `step`; `measure` only reads.
#pragma once

#include "cuda/kernels/forces.cuh"

namespace forcelink::cuda {

template <class Program> __device__ __forceinline__ void step(const Arguments<typename Program::Real>& args) {
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  if (i >= args.particle_count || args.control->halt_at <= args.place_in_queue) return;

  const ForceSum<Program, false> sum(args, i);
  const Anchor anchor = Program::has_pairs ? args.list.anchors[i] : Anchor{};
  const Move move =
      verlet_step(args.particles.frame, args.next, i, sum.site, sum.force, anchor, args.metric, args.now);

  // Every thread that writes here writes the same, and that halts no thread of this step.
  if (move != Move::fine) args.control->halt_at = args.place_in_queue + 1;
  if (move == Move::out_of_range) atomicMin(&args.control->culprit, args.particles.labels.ranks[i]);
}

template <class Program>
__device__ __forceinline__ void measure(const Arguments<typename Program::Real>& args) {
  if (args.control->halt_at == 0) return;
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  Tally tally{};
  if (i < args.particle_count) {
    const ForceSum<Program, true> sum(args, i);
    tally = sum.tally;
    if (!tally.add_particle(args.particles, i, sum.force, args.metric, args.now, args.readings)) {
      atomicMin(&args.control->culprit, args.particles.labels.ranks[i]);
    }
  }

  __shared__ Tally by_warp[block_size / warp_size];
  for (double& sum : tally.sums) {
    for (int distance = warp_size / 2; distance > 0; distance /= 2)
      sum += __shfl_down_sync(~0U, sum, distance);
  }
  if (threadIdx.x % warp_size == 0) by_warp[threadIdx.x / warp_size] = tally;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int warp = 1; warp < block_size / warp_size; ++warp) tally += by_warp[warp];
  args.block_tallies[blockIdx.x] = tally;
}

}  // namespace forcelink::cuda
