// The passes over the particles. All motion comes from `step`. Before it, and before `measure`, come the
// early passes, which write only what follows from the state.
#pragma once

#include "cuda/kernels/early_pass.cuh"
#include "cuda/kernels/forces.cuh"
#include "cuda/kernels/reduce.cuh"
#include "integrators/particle_step.hpp"

namespace forcelink::cuda {

/// A box that stands still is read from the arguments, as operands.
template <class Program, class Real>
__device__ __forceinline__ decltype(auto) metric_now(const Arguments<Real>& args) {
  if constexpr (Program::variant().moves_box) {
    return args.metric.stretched(args.control->state.stretch);
  } else {
    return (args.metric);
  }
}

template <class Program, class Real>
__device__ __forceinline__ ParticleStep<Real, typename Program::Integrator> particle_step(
    const Arguments<Real>& args, const Metric<Real>& metric) {
  return {Program::variant(), args.particles,  args.roles,          metric,
          args.now,           args.parameters, args.control->state, args.force_buffer};
}

/// Calls use(work, i, metric) once for each particle. Where the whole block must take part in the work,
/// threads past the last particle do its work again.
template <class Program, class Work, class Real, class Use>
__device__ __forceinline__ void for_own_particle(const Arguments<Real>& args, Use use) {
  using Threads = typename Program::Threads;
  constexpr bool together = Program::meets_all || Threads::shares > 1;
  const uint32_t i = Threads::particle();
  if (i >= args.particle_count && !together) return;
  const Metric<Real>& metric = metric_now<Program>(args);
  const Work work(args, metric, together ? min(i, args.particle_count - 1) : i);
  if (i < args.particle_count && Threads::share() == 0) use(work, i, metric);
}

/// Whether this block has nothing to do: it comes too late, or belongs to the other launch.
template <class Program, class Real> __device__ __forceinline__ bool is_idle(const Arguments<Real>& args) {
  return args.control->halt_at <= args.place_in_queue ||
         (Program::has_ghosts && args.list.borders[blockIdx.x] != args.on_border);
}

/// Every thread that writes `halt_at` writes the same, and that halts no thread of this step.
template <class Real> __device__ __forceinline__ void halt_after_this_step(const Arguments<Real>& args) {
  args.control->halt_at = args.place_in_queue + 1;
}

template <class Real>
__device__ __forceinline__ void report(const Arguments<Real>& args, uint32_t Control::*lowest, uint32_t i) {
  atomicMin(&(args.control->*lowest), args.particles.labels.ordinals[i]);
  halt_after_this_step(args);
}

template <class Program, class Term, class Real>
__device__ __forceinline__ void early_pass(const Arguments<Real>& args) {
  if (is_idle<Program>(args)) return;
  for_own_particle<Program, EarlyPass<Program, Term>>(args,
                                                      [&](const auto& pass, uint32_t i, const Metric<Real>&) {
                                                        if (!pass.store()) report(args, &Control::culprit, i);
                                                      });
}

template <class Program, class Real> __device__ __forceinline__ void step(const Arguments<Real>& args) {
  if (is_idle<Program>(args)) return;
  typename Program::Integrator::Sums sums{};
  for_own_particle<Program, ForceSum<Program, false>>(
      args, [&](const auto& sum, uint32_t i, const Metric<Real>& metric) {
        const auto own = particle_step<Program>(args, metric);
        const Move move = own.move(args.next, i, sum.packed, own.with_buffer(i, sum.total), sums);
        if (move == Move::past_half_skin) halt_after_this_step(args);
        if (move == Move::out_of_range) report(args, &Control::culprit, i);
        if (Program::variant().columns.history_size > 0 && !sum.contacts.close())
          report(args, &Control::crowded, i);
      });
  if constexpr (constexpr int count = Program::Integrator::sum_count(Program::variant()); count > 0)
    store_block_totals<count, Program::Threads::threads>(numbers_of(sums), args.block_sums);
}

/// It synchronises too, which saves linking a third copy of the forces.
template <class Program, class Real> __device__ __forceinline__ void measure(const Arguments<Real>& args) {
  if (is_idle<Program>(args)) return;
  Tally tally{};
  for_own_particle<Program, ForceSum<Program, true>>(
      args, [&](const auto& sum, uint32_t i, const Metric<Real>& metric) {
        const auto own = particle_step<Program>(args, metric);
        const ForceTorque<Real> total = own.with_buffer(i, sum.total);
        if (args.synchronizes) return own.synchronize(args.next, i, total);
        tally = sum.tally;
        if (!own.measure(i, total, tally, args.readings)) report(args, &Control::culprit, i);
      });
  store_block_totals<count_of_sums<Tally>, Program::Threads::threads>(numbers_of(tally), args.block_sums);
}

}  // namespace forcelink::cuda
