// Finishes the sums that the blocks of a pass leave behind. Nothing here waits for the GPU.
#pragma once

#include "cuda/kernels/arguments.hpp"
#include "cuda/resources.hpp"

namespace forcelink::cuda {

/// One row for each slot of the sums, with an element for each block.
struct BlockSums {
  const double* rows;
  uint32_t blocks;
};

/// totals[k] gets the sum of row k.
void queue_totals(const BlockSums& sums, int rows, double* totals, const Stream& stream);

/// The measurements between steps, which are finished together: a kernel that writes to the host is slow to
/// end.
struct WaitingTotals {
  static constexpr uint32_t most = 32;

  /// Each has the rows of a Tally, and then the stretch of the box.
  static constexpr std::size_t size_of_each(uint32_t blocks) {
    return std::size_t{blocks} * count_of_sums<Tally> + count_of_sums<Deformation>;
  }

  uint32_t count = 0, places_in_queue[most] = {};
};

/// `pinned` goes by the place in the queue.
void queue_totals(const BlockSums& sums, const WaitingTotals& waiting, QueuedTotals* pinned,
                  const Stream& stream);

/// finish_step(), for the step that has this place in the queue.
void queue_finish_step(const BlockSums& sums, const StepVariant& variant, const StepParameters& parameters,
                       double dt, Control* control, uint32_t place_in_queue, const Stream& stream);

/// As Backend::reset(), but with `always` it clears an overflow of the lists too.
void queue_reset(Control* control, const IntegratorState& state, bool always, const Stream& stream);

/// It reaches the host sooner than by cudaMemcpyAsync.
void queue_copy(const Control* control, Control* pinned, const Stream& stream);

}  // namespace forcelink::cuda
