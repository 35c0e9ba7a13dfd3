// The two passes over the particles. All motion comes from `step`; `measure` only reads.
#pragma once

#include "cuda/kernels/forces.cuh"
#include "cuda/kernels/reduce.cuh"

namespace forcelink::cuda {

/// A box that stands still is read from the arguments, as operands.
template <class Program, class Real>
__device__ __forceinline__ decltype(auto) metric_now(const Arguments<Real>& args) {
  if constexpr (Program::scheme().moves_box) {
    return args.metric.stretched(args.control->bath.stretch);
  } else {
    return (args.metric);
  }
}

template <class Program, class Real>
__device__ __forceinline__ Integration<Real> integration(const Arguments<Real>& args,
                                                         const Metric<Real>& metric) {
  return {Program::scheme(), args.particles, args.roles, metric, args.now, args.drive, args.control->bath};
}

template <class Program, class Real> __device__ __forceinline__ void step(const Arguments<Real>& args) {
  if (args.control->halt_at <= args.place_in_queue) return;
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  StepSums total{};
  if (i < args.particle_count) {
    const Metric<Real>& metric = metric_now<Program>(args);
    const ForceSum<Program, false> sum(args, metric, i);
    const Move move =
        integration<Program>(args, metric).step(args.next, i, sum.site, sum.force, sum.virial, total);

    // Every thread that writes here writes the same, and that halts no thread of this step.
    if (move != Move::fine) args.control->halt_at = args.place_in_queue + 1;
    if (move == Move::out_of_range) atomicMin(&args.control->culprit, args.particles.labels.ranks[i]);
  }
  if constexpr (constexpr int count = Program::scheme().sum_count(); count > 0)
    store_block_totals<count>(total.sums, args.block_sums);
}

template <class Program, class Real> __device__ __forceinline__ void measure(const Arguments<Real>& args) {
  if (args.control->halt_at == 0) return;
  const uint32_t i = blockIdx.x * block_size + threadIdx.x;
  Tally tally{};
  if (i < args.particle_count) {
    const Metric<Real>& metric = metric_now<Program>(args);
    const ForceSum<Program, true> sum(args, metric, i);
    tally = sum.tally;
    if (!tally.add_particle(integration<Program>(args, metric), i, sum.force, args.readings))
      atomicMin(&args.control->culprit, args.particles.labels.ranks[i]);
  }
  store_block_totals<Tally::slots>(tally.sums, args.block_sums);
}

}  // namespace forcelink::cuda
