// The pass that ends a split step.
#pragma once

#include "cuda/kernels/passes.cuh"

namespace forcelink::cuda {

/// As OneThread. Every lane gets the same totals to the bit.
struct OneWarp {
  static constexpr uint32_t size = warp_size;
  static __device__ __forceinline__ uint32_t lane() { return threadIdx.x % warp_size; }
  static __device__ __forceinline__ void wait() { __syncwarp(); }
  static __device__ __forceinline__ bool any(bool own) { return __any_sync(~0U, own) != 0; }
  template <class Sums> static __device__ __forceinline__ void add_up(Sums& sums) {
#pragma unroll
    for (int k = 0; k < count_of_sums<Sums>; ++k) {
      for (int distance = warp_size / 2; distance > 0; distance /= 2)
        numbers_of(sums)[k] += __shfl_xor_sync(~0U, numbers_of(sums)[k], distance);
    }
  }
};

template <class Real> struct MotionEvents {
  __device__ __forceinline__ void moved(uint32_t i, Move move) const { note_move(args, i, move); }
  __device__ __forceinline__ void failed(uint32_t i) const { report(args, &Control::culprit, i); }
  __device__ __forceinline__ void unheld(uint32_t ordinal) const {
    atomicMin(&args.control->unheld, ordinal);
    halt_after_this_step(args);
  }

  const Arguments<Real>& args;
};

template <class Program, class Work, class Real>
__device__ __forceinline__ void run_particle(Work& work, const Arguments<Real>& args, uint32_t i) {
  if constexpr (Program::has_triangles) {
    const GroupView& triangles = args.list.groups[int(GroupKind::triangle)];
    if (const GroupSpan span = triangles.spans[i]; span.count > 0) {
      const uint32_t* entry = triangles.words + uint64_t{span.first} * traits_of(GroupKind::triangle).width();
      return work.run_triangle(i, entry[0], entry[1], {entry[2]});
    }
  }
  constexpr bool has_clusters = Program::has_small_clusters || Program::has_large_clusters;
  if (!has_clusters || work.split.clusters.is_member[args.particles.labels.ordinals[i]] == 0)
    work.run_free(i);
}

template <class Program, bool measuring, class Real>
__device__ __forceinline__ void motion(const Arguments<Real>& args, const SplitArguments& split) {
  if (args.control->halt_at <= args.place_in_queue) return;
  const auto step = particle_step<Program>(args, metric_now<Program>(args));
  SplitStep<ParticleStep<Real, typename Program::Integrator>, Real, measuring, MotionEvents<Real>> work{
      step, split, args.next, {args}, args.readout, args.first_part, args.synchronizes};

  const MotionBlocks blocks(args.particle_count, split.clusters);
  const auto thread_from = [](uint32_t first_block) {
    return (blockIdx.x - first_block) * block_size + threadIdx.x;
  };
  if (blockIdx.x < blocks.first_small) {
    if (thread_from(0) < args.particle_count) run_particle<Program>(work, args, thread_from(0));
  } else if (blockIdx.x < blocks.first_large) {
    if constexpr (Program::has_small_clusters) {
      if (const uint32_t number = thread_from(blocks.first_small); number < split.clusters.small_count)
        work.template run_cluster<OneThread, Program::has_bodies, Program::has_networks>(number);
    }
  } else if constexpr (Program::has_large_clusters) {
    if (const uint32_t number = split.clusters.small_count + thread_from(blocks.first_large) / warp_size;
        number < split.clusters.count)
      work.template run_cluster<OneWarp, Program::has_bodies, Program::has_networks>(number);
  }

  constexpr int count = measuring ? count_of_sums<Tally> : Program::Integrator::sum_count(Program::variant());
  if constexpr (count > 0)
    store_block_totals<count, block_size>(measuring ? numbers_of(work.tally) : numbers_of(work.sums),
                                          args.block_sums, args.sum_stride);
}

}  // namespace forcelink::cuda
