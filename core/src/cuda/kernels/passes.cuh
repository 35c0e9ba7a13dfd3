// The passes over the particles. All motion comes from `step`. Before it, and before `measure`, come the
// early passes, which write only what follows from the state.
#pragma once

#include "cuda/kernels/early_pass.cuh"
#include "cuda/kernels/forces.cuh"
#include "cuda/kernels/neighborhood_pass.cuh"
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

/// Whether this block has nothing to do: it comes too late, or belongs to the other launch. The loads that
/// come before this test share its wait.
template <class Program, class Real> __device__ __forceinline__ bool is_idle(const Arguments<Real>& args) {
  const bool idle = args.control->halt_at <= args.place_in_queue ||
                    (Program::has_ghosts && args.list.borders[blockIdx.x] != args.on_border);
  keep_loads_here();
  return idle;
}

/// The k-th of the block's brick, or its last.
template <class Program>
__device__ __forceinline__ Seat<Program> seat_in(const Brick& brick, uint32_t k, const ListView& list) {
  const uint32_t number = blockIdx.x * list.bricks.most_size + min(k, brick.size - 1U);
  return {list.bricks.members[number], number, list.rows[number / warp_size]};
}

__device__ __forceinline__ void prefetch_first_rows(const RowSpan& rows, const ListView& list) {
  constexpr uint32_t lines_per_row = warp_size * sizeof(NeighborQuad) / 128;
  const uint32_t line = threadIdx.x % warp_size;
  if (line < min(rows.count, rows_ahead + 1U) * lines_per_row)
    prefetch(list.pool + uint64_t{rows.first} * warp_size + line * (warp_size / lines_per_row));
}

/// What it takes to move particle i.
template <class Real>
__device__ __forceinline__ void prefetch_own(const Particles<Real>& particles, uint32_t i) {
  prefetch(particles.frame.motions + i);
  if constexpr (sizeof(Real) == 4) prefetch(particles.frame.other_bits + i);
  prefetch(particles.labels.references + i);
}

template <class Program, class Work, class Use, class... More>
__device__ __forceinline__ bool for_particles_of_brick(const Arguments<float>& args, Use use, More... more) {
  const Brick brick = load_here(args.list.bricks.each + blockIdx.x);
  const uint32_t first_octets = Tile<Program>::octets_of_batch(args.list.bricks, 0);
  if (is_idle<Program>(args)) return false;
  if (brick.size == 0) return true;
  const Metric<float>& metric = metric_now<Program>(args);
  const Tile<Program> tile(args, metric, brick);
  Seat<Program> next = seat_in<Program>(brick, threadIdx.x, args.list);
  stage_potentials<Program>(args);
  tile.fill(args, brick, first_octets);
  prefetch_first_rows(next.rows, args.list);
  __syncthreads();
#pragma unroll 1
  for (uint32_t k = threadIdx.x; k < brick.size; k += brick_threads) {
    Seat<Program> seat = next;
    next = seat_in<Program>(brick, k + brick_threads, args.list);
    prefetch_own(args.particles, seat.i);
    seat.packed = args.particles.frame.packed_positions[seat.i];
    seat.tile = &tile;
    seat.is_in_tile = brick.octets > 0;
    const Work work(args, metric, seat, more...);
    if (k + brick_threads < brick.size) prefetch_first_rows(next.rows, args.list);
    use(work, seat.i, metric);
  }
  return true;
}

/// Calls use(work, i, metric) once for each particle, or returns false if the block is idle. Where the whole
/// block must take part in the work, threads past the last particle do its work again.
template <class Program, class Work, class Real, class Use, class... More>
__device__ __forceinline__ bool for_own_particle(const Arguments<Real>& args, Use use, More... more) {
  using Threads = typename Program::Threads;
  if constexpr (Program::has_bricks) {
    return for_particles_of_brick<Program, Work>(args, use, more...);
  } else {
    const uint32_t own = Threads::particle(), i = min(own, args.particle_count - 1);
    Seat<Program> seat{.i = i, .number = i, .packed = load_here(args.particles.frame.packed_positions + i)};
    if constexpr (Program::has(Scope::pair)) {
      seat.rows = load_here(args.list.rows + i / warp_size);
      seat.quad_count = load_here(args.list.quad_counts + i);
    }
    if (is_idle<Program>(args)) return false;
    const Metric<Real>& metric = metric_now<Program>(args);
    if (stage_potentials<Program>(args)) __syncthreads();
    if (own >= args.particle_count && !Program::meets_all && Threads::shares == 1) return true;
    if constexpr (Threads::shares == 1) prefetch_own(args.particles, i);
    const Work work(args, metric, seat, more...);
    if (own < args.particle_count && Threads::share() == 0) use(work, i, metric);
    return true;
  }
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

template <class Real>
__device__ __forceinline__ void note_move(const Arguments<Real>& args, uint32_t i, Move move) {
  if (move == Move::past_half_skin) note_stray(args, i);
  if (move == Move::past_skin) halt_after_this_step(args);
  if (move == Move::out_of_range) report(args, &Control::culprit, i);
}

template <class Program, class Term, class Real>
__device__ __forceinline__ void early_pass(const Arguments<Real>& args) {
  for_own_particle<Program, EarlyPass<Program, Term>>(args,
                                                      [&](const auto& pass, uint32_t i, const Metric<Real>&) {
                                                        if (!pass.store()) report(args, &Control::culprit, i);
                                                      });
}

template <class Program, class Term, class Real>
__device__ __forceinline__ void neighborhood_pass(const Arguments<Real>& args) {
  for_own_particle<Program, NeighborhoodPass<Program, Term>>(
      args, [&](const auto& pass, uint32_t i, const Metric<Real>&) {
        if (!pass.is_finite) report(args, &Control::culprit, i);
        if (pass.fits()) return;
        atomicMax(&args.control->most_neighbors, pass.count);
        halt_after_this_step(args);
      });
}

template <class Program, class Real> __device__ __forceinline__ void step(const Arguments<Real>& args) {
  typename Program::Integrator::Sums sums{};
  const bool has_run = for_own_particle<Program, ForceSum<Program, false>>(
      args, [&](const auto& sum, uint32_t i, const Metric<Real>& metric) {
        const auto own = particle_step<Program>(args, metric);
        if constexpr (Program::variant().columns.is_split) {
          own.store(i, own.with_buffer(i, sum.total));
        } else {
          note_move(args, i, own.move(args.next, i, sum.packed, own.with_buffer(i, sum.total), sums));
        }
        if (Program::variant().columns.history_size > 0 && !sum.contacts.close())
          report(args, &Control::crowded, i);
      });
  if (!has_run || Program::variant().columns.is_split) return;
  if constexpr (constexpr int count = Program::Integrator::sum_count(Program::variant()); count > 0)
    store_block_totals<count, Program::Threads::particles>(numbers_of(sums), args.block_sums,
                                                           args.sum_stride);
}

/// It synchronises too, which saves linking a third copy of the forces.
template <class Program, class Real> __device__ __forceinline__ void measure(const Arguments<Real>& args) {
  using Threads = typename Program::Threads;
  constexpr int totals = count_of_sums<Tally> - Tally::part_count;
  const bool has_parts =
      args.first_part != Tally::no_part || (Program::has(Scope::wall) && args.loaded_wall >= 0);
  Tally tally{};
  double parts[Tally::part_count];
  for (int k = 0; has_parts && k < Tally::part_count; ++k) parts[k] = 0;
  const bool has_run = for_own_particle<Program, ForceSum<Program, true>>(
      args,
      [&](const auto& sum, uint32_t i, const Metric<Real>& metric) {
        const auto own = particle_step<Program>(args, metric);
        const ForceTorque<Real> total = own.with_buffer(i, sum.total);
        constexpr bool is_split = Program::variant().columns.is_split;
        if (args.synchronizes) return is_split ? own.store(i, total) : own.synchronize(args.next, i, total);
        Tally its = sum.tally;
        if (!(is_split ? own.store(i, total, its, args.readout) : own.measure(i, total, its, args.readout)))
          report(args, &Control::culprit, i);
        if constexpr (Program::has_bricks) {
          add_sums(numbers_of(tally), its);
        } else {
          tally = its;
        }
      },
      parts);
  if (!has_run) return;
  if constexpr (Threads::shares >= 4 && sizeof(Real) == 4) {  // in double, shared memory may not suffice
    store_totals_with_help<totals, Threads::particles>(numbers_of(tally), args.block_sums, args.sum_stride);
  } else {
    store_block_totals<totals, Threads::particles>(numbers_of(tally), args.block_sums, args.sum_stride);
  }
  if (has_parts) {
    const bool repeats_another = !Program::has_bricks && Threads::particle() >= args.particle_count;
    for (int k = 0; repeats_another && k < Tally::part_count; ++k) parts[k] = 0;
    store_block_totals<Tally::part_count, Threads::threads>(
        parts, args.block_sums + uint64_t{args.sum_stride} * totals, args.sum_stride);
  } else if (threadIdx.x < Tally::part_count) {
    args.block_sums[uint64_t{args.sum_stride} * (totals + threadIdx.x) + blockIdx.x] = 0;
  }
  if (blockIdx.x == 0 && threadIdx.x == 0)  // see WaitingTotals
    *reinterpret_cast<Deformation*>(args.block_sums + uint64_t{args.sum_stride} * count_of_sums<Tally>) =
        args.control->state.stretch;
}

}  // namespace forcelink::cuda
