// Where a run is in its config, as a checkpoint holds it.
#pragma once

#include "formats/checkpoint.hpp"
#include "run/staged_simulation.hpp"

namespace forcelink {

struct RunRecord {
  StageStart stage;
  bool converged = false;  ///< the stage is a minimisation, and has ended
};

Sections save_run(const RunRecord& record, const Config& config);

/// Throws an InputError if the checkpoint is of another run: one that did not start with the particles of
/// `staged`, or whose config led elsewhere up to its present stage.
RunRecord load_run(const Checkpoint& checkpoint, const Config& config, StagedSimulation& staged);

}  // namespace forcelink
