// The passes over the particles. All motion comes from `step`. Before it, and before `measure`, come the
// early passes, which write only what follows from the state.
#pragma once

#include "cuda/kernels/early_pass.cuh"
#include "cuda/kernels/forces.cuh"
#include "cuda/kernels/reduce.cuh"
#include "integrators/particle_step.hpp"

namespace forcelink::cuda {

/// A box that stands still is read from the arguments, as operands. One that moves would take most of a
/// thread's registers, so the block shares it. Every thread of the block must call this.
template <class Program, class Real>
__device__ __forceinline__ const Metric<Real>& metric_now(const Arguments<Real>& args) {
  if constexpr (Program::variant().moves_box) {
    __shared__ Metric<Real> metric;
    if (threadIdx.x == 0) metric = args.metric.stretched(args.control->state.stretch);
    __syncthreads();
    return metric;
  } else {
    return args.metric;
  }
}

template <class Program, class Real>
__device__ __forceinline__ ParticleStep<Real, typename Program::Integrator> particle_step(
    const Arguments<Real>& args, const Metric<Real>& metric) {
  return {Program::variant(), args.particles,  args.roles,          metric,
          args.now,           args.parameters, args.control->state, args.force_buffer};
}

/// The k-th of the block's brick, or its last.
__device__ __forceinline__ Seat seat_in(const Brick& brick, uint32_t k, const ListView& list) {
  const uint32_t number = blockIdx.x * list.bricks.most_size + min(k, brick.size - 1U);
  return {list.bricks.members[number], number, list.rows[number / warp_size], brick.octets > 0};
}

__device__ __forceinline__ void prefetch_first_rows(const Seat& seat, const ListView& list) {
  constexpr uint32_t lines_per_row = warp_size * sizeof(NeighborQuad) / 128;
  const uint32_t line = threadIdx.x % warp_size;
  if (line < min(seat.rows.count, rows_ahead + 1U) * lines_per_row)
    prefetch(list.pool + uint64_t{seat.rows.first} * warp_size + line * (warp_size / lines_per_row));
}

/// Calls use(work, i, metric) once for each particle. Where the whole block must take part in the work,
/// threads past the last particle do its work again.
template <class Program, class Work, class Real, class Use>
__device__ __forceinline__ void for_own_particle(const Arguments<Real>& args, Use use) {
  using Threads = typename Program::Threads;
  const Metric<Real>& metric = metric_now<Program>(args);
  if constexpr (Program::has_bricks) {
    const Brick brick = args.list.bricks.each[blockIdx.x];
    if (brick.size == 0) return;
    const Particles<Real>& particles = args.particles;
    const Tile<Program> tile(args, metric, brick);
    Seat next = seat_in(brick, threadIdx.x, args.list);
    stage_potentials<Program>(args);
    tile.fill(args, brick);
    prefetch_first_rows(next, args.list);
    __syncthreads();
#pragma unroll 1
    for (uint32_t k = threadIdx.x; k < brick.size; k += brick_threads) {
      Seat seat = next;
      next = seat_in(brick, k + brick_threads, args.list);
      prefetch(particles.frame.motions + seat.i);
      prefetch(particles.frame.other_bits + seat.i);
      prefetch(particles.labels.references + seat.i);
      seat.tile = tile.address();
      seat.position = tile.position_of(particles.frame.packed_positions[seat.i]);
      const Work work(args, metric, seat);
      if (k + brick_threads < brick.size) prefetch_first_rows(next, args.list);
      use(work, seat.i, metric);
    }
  } else {
    if (stage_potentials<Program>(args)) __syncthreads();
    constexpr bool together = Program::meets_all || Threads::shares > 1;
    const uint32_t own = Threads::particle();
    if (own >= args.particle_count && !together) return;
    const uint32_t i = together ? min(own, args.particle_count - 1) : own;
    const Work work(args, metric,
                    {i, i, Program::has(Scope::pair) ? args.list.rows[i / warp_size] : RowSpan{}});
    if (own < args.particle_count && Threads::share() == 0) use(work, i, metric);
  }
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

/// The order of the strays differs from run to run, and no result depends on it.
template <class Real> __device__ __forceinline__ void note_stray(const Arguments<Real>& args, uint32_t i) {
  if (__ldcg(&args.control->halt_at) != absent)
    return;  // many may come at once, and each would wait its turn
  const uint32_t place = args.most_strays > 0 ? atomicAdd(&args.control->strays, 1) : 0;
  if (place >= args.most_strays) return halt_after_this_step(args);
  args.strays[place] = i;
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
        if (move == Move::past_half_skin) note_stray(args, i);
        if (move == Move::past_skin) halt_after_this_step(args);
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
        Tally its = sum.tally;
        if (!own.measure(i, total, its, args.readings)) report(args, &Control::culprit, i);
        if constexpr (Program::has_bricks) {
          add_sums(numbers_of(tally), its);
        } else {
          tally = its;
        }
      });
  store_block_totals<count_of_sums<Tally>, Program::Threads::threads>(numbers_of(tally), args.block_sums);
}

}  // namespace forcelink::cuda
