// How a step ends.
#pragma once

#include "integrators/methods.hpp"
#include "physics/region.hpp"

namespace forcelink {

/// What a GPU's lists take. All but the rows are for bricks.
struct ListRoom {
  uint64_t rows = 0;
  uint32_t bricks = 0;
  uint32_t octets = 0, candidates = 0;  ///< the most of any tile
  uint32_t untiled = 0;                 ///< 0 if every brick has a tile
};

/// How passes tell the host, and the passes queued behind them, that they cannot go on. The host may queue
/// many steps without waiting, and those that come too late do nothing.
struct Control {
  uint32_t halt_at = absent;  ///< the first of the queued steps that must not run
  uint32_t culprit = absent;  ///< the lowest ordinal whose force failed
  uint32_t crowded = absent;  ///< the lowest ordinal whose contacts did not fit
  uint32_t unheld = absent;   ///< the lowest first ordinal of a cluster or a triangle that could not be held
  uint32_t most_neighbors = 0;             ///< of the neighbourhoods that did not fit
  uint32_t firings = 0, lost_firings = 0;  ///< of events; the latter is 0 unless some did not fit
  uint32_t thrown_away = 0;                ///< the integrator has refused the last step that ran
  IntegratorState state;

  // A GPU counts these as it builds its lists,
  ListRoom needed;
  uint32_t groups_placed[group_kinds] = {};
  // and these in each step.
  uint32_t strays = 0, blocks_done = 0;

  FORCELINK_SHARED void clear() { *this = {.state = state}; }

  /// If so, no pass has run since the lists were built.
  [[nodiscard]] FORCELINK_SHARED bool lists_overflowed() const { return halt_at == 0; }
  [[nodiscard]] FORCELINK_SHARED bool has_failed() const {
    return culprit != absent || crowded != absent || unheld != absent || most_neighbors > 0 ||
           lost_firings > 0;
  }
  [[nodiscard]] FORCELINK_SHARED bool last_step_stands() const { return !has_failed() && thrown_away == 0; }
};

/// Of a measurement that was queued between steps.
struct QueuedTotals {
  Totals totals;
  Deformation stretch;  ///< of the box
};

/// Updates the integrator's state and the box from the `totals` of all ranks, for a step that has not failed.
FORCELINK_SHARED void finish_step(Control& control, uint32_t place_in_queue, const StepVariant& variant,
                                  const StepParameters& parameters, const double* totals, double dt) {
  IntegratorState next = control.state;
  const BoxParameters& box = parameters.box;
  const bool stands = with_integrator(variant.method, [&]<class I>(I) {
    static_assert(count_of_sums<typename I::Sums> <= max_step_sums);
    return I::finish(next, variant, parameters, named_sums<typename I::Sums>(totals), dt);
  });
  // Each returns the factor by which it has changed the stretch.
  const auto follow = [&](double& stretch, double wanted) {
    const double before = stretch;
    stretch = stands && wanted > 0 ? wanted : stretch;
    return stretch / before;
  };
  const double along_x = follow(next.stretch.diagonal.x, box.next_stretch.x);
  const double along_y = follow(next.stretch.diagonal.y, box.next_stretch.y);
  follow(next.stretch.diagonal.z, box.next_stretch.z);
  next.stretch.shear = next.stretch.shear * Triple<double>{along_x, along_x, along_y};
  if (variant.is_sheared && stands) next.stretch = box.shearing().after(next.stretch);
  const bool needs_new_lists = !next.stretch.is_within(box.least_stretch, box.most_stretch);
  control.state = next;
  control.thrown_away = stands ? 0 : 1;
  if (!stands || needs_new_lists) control.halt_at = place_in_queue + 1;
}

}  // namespace forcelink
