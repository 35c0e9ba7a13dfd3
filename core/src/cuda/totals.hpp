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

/// finish_step(), for the step that has this place in the queue.
void queue_finish_step(const BlockSums& sums, const StepVariant& variant, const StepParameters& parameters,
                       double dt, Control* control, uint32_t place_in_queue, const Stream& stream);

/// As Backend::reset(), but with `always` it clears an overflow of the lists too.
void queue_reset(Control* control, const IntegratorState& state, bool always, const Stream& stream);

/// It reaches the host sooner than by cudaMemcpyAsync.
void queue_copy(const Control* control, Control* pinned, const Stream& stream);

}  // namespace forcelink::cuda
