#include "cuda/totals.hpp"

#include "cuda/kernels/overlap.cuh"
#include "cuda/kernels/reduce.cuh"

namespace forcelink::cuda {
namespace {

constexpr int threads = 512;

__device__ double share_of_row(const BlockSums& sums, uint32_t row) {
  double share = 0;
  for (uint32_t k = threadIdx.x; k < sums.blocks; k += threads)
    share += sums.rows[uint64_t{row} * sums.blocks + k];
  return share;
}

__device__ void add_row(const BlockSums& sums, uint32_t row, double* totals) {
  const double share = share_of_row(sums, row);
  const double total = block_total<1, threads>(&share);
  if (threadIdx.x == 0) totals[row] = total;
}

__global__ void __launch_bounds__(threads) add_rows(BlockSums sums, double* totals) {
  wait_for_earlier_kernels();
  add_row(sums, blockIdx.x, totals);
}

__global__ void __launch_bounds__(threads)
    add_waiting_rows(BlockSums sums, std::size_t size_of_each, const __grid_constant__ WaitingTotals waiting,
                     QueuedTotals* results) {
  wait_for_earlier_kernels();
  constexpr uint32_t rows = count_of_sums<Tally>;
  const uint32_t row = blockIdx.x % rows, measurement = blockIdx.x / rows;
  sums.rows += measurement * size_of_each;
  QueuedTotals& result = results[waiting.places_in_queue[measurement]];
  add_row(sums, row, result.totals.numbers);
  if (row == 0 && threadIdx.x == 0)
    result.stretch =
        *reinterpret_cast<const Deformation*>(sums.rows + size_of_each - count_of_sums<Deformation>);
}

__global__ void __launch_bounds__(threads)
    follow_step(BlockSums sums, StepVariant variant, const __grid_constant__ StepParameters parameters,
                double dt, Control* control, uint32_t place) {
  wait_for_earlier_kernels();
  if (control->halt_at <= place || control->has_failed()) return;

  __shared__ double totals[max_step_sums];
  double shares[max_step_sums];
  const int count = sum_count(variant);
  for (int row = 0; row < max_step_sums; ++row) shares[row] = row < count ? share_of_row(sums, row) : 0;
  const double total = block_total<max_step_sums, threads>(shares);
  if (threadIdx.x < max_step_sums) totals[threadIdx.x] = total;
  __syncthreads();
  if (threadIdx.x == 0) finish_step(*control, place, variant, parameters, totals, dt);
}

__global__ void reset_control(Control* control, const __grid_constant__ IntegratorState state, bool always) {
  wait_for_earlier_kernels();
  if (always || !control->lists_overflowed()) control->clear();
  control->state = state;
}

__global__ void copy_control(const Control* control, Control* copy) {
  wait_for_earlier_kernels();
  static_assert(sizeof(Control) % sizeof(uint64_t) == 0);
  reinterpret_cast<uint64_t*>(copy)[threadIdx.x] = reinterpret_cast<const uint64_t*>(control)[threadIdx.x];
}

}  // namespace

void queue_copy(const Control* control, Control* pinned, const Stream& stream) {
  stream.launch(copy_control, {1, sizeof(Control) / sizeof(uint64_t)}, control, pinned);
}

void queue_totals(const BlockSums& sums, int rows, double* totals, const Stream& stream) {
  stream.launch(add_rows, {unsigned(rows), threads}, sums, totals);
}

void queue_totals(const BlockSums& sums, const WaitingTotals& waiting, QueuedTotals* pinned,
                  const Stream& stream) {
  stream.launch(add_waiting_rows, {waiting.count * count_of_sums<Tally>, threads}, sums,
                WaitingTotals::size_of_each(sums.blocks), waiting, pinned);
}

void queue_reset(Control* control, const IntegratorState& state, bool always, const Stream& stream) {
  stream.launch(reset_control, {1, 1}, control, state, always);
}

void queue_finish_step(const BlockSums& sums, const StepVariant& variant, const StepParameters& parameters,
                       double dt, Control* control, uint32_t place_in_queue, const Stream& stream) {
  stream.launch(follow_step, {1, threads}, sums, variant, parameters, dt, control, place_in_queue);
}

}  // namespace forcelink::cuda
