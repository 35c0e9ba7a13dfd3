// The order of the work in a step, for every device.

#pragma once

#include <vector>

#include "plan/integrator_plan.hpp"

namespace forcelink {

/// What the forces are evaluated for.
enum class Goal {
  step,         ///< kick and drift into the next frame
  measure,      ///< add up a Tally, and change nothing that a step reads
  synchronize,  ///< copy into the next frame, with velocities that have caught up with the positions
};

/// One piece of work. It writes only the next frame, the Control, or what follows from the present frame, so
/// a step that fails or is refused can be thrown away.
struct Pass {
  enum class Kind {
    external,       ///< the caller's forces, the biases and the thermostats fill the force buffer, while the
                    ///< device waits
    sum,            ///< one term's sum over neighbours and its update write attributes
    neighborhoods,  ///< each particle stores the derivatives of its many-body energies
    mesh,  ///< the long-range terms find and store their meshes' forces; the pass that follows need not wait
           ///< for it
    forces,   ///< each particle gathers its force, and does with it what the Goal says, or else stores it
    motion,   ///< where the forces are stored: the particles do what the Goal says, and constraints hold them
    totals,   ///< the named sums of those two are added up for the host
    globals,  ///< they are added up where they are, and the integrator updates its state and the box
    strays,   ///< particles that have passed half the skin look for a pair that the lists lack
  };

  /// What it reads of neighbours that has changed since the pass before. Ghosts get that first.
  struct Reads {
    bool frame = false;
    std::uint32_t first_label = 0, end_label = 0;
    bool neighborhoods = false;

    [[nodiscard]] bool any() const { return frame || first_label < end_label || neighborhoods; }
  };

  Kind kind;
  std::size_t early_term = 0;  ///< of a sum: its place in ColumnPlan::early_terms
  Reads reads{};

  /// If so, a GPU cannot be given steps ahead.
  [[nodiscard]] bool needs_host() const { return kind == Kind::external; }
};

using Schedule = std::vector<Pass>;

/// Whether anything but the particles changes in a step.
bool has_globals(const StepVariant& variant);

/// Those that prepare the forces pass. They are the same for every Goal.
Schedule passes_before_forces(const ForcePlan& plan);

/// With several ranks, the host updates the globals from the totals of all.
Schedule schedule_for(Goal goal, const ForcePlan& plan, const StepVariant& variant, const Geometry& geometry);

}  // namespace forcelink
