#include "run/last_good_step.hpp"

#include <algorithm>
#include <tuple>

#include <forcelink/error.hpp>

#include "simulation/internals.hpp"

namespace forcelink {
namespace {

bool has_finite_forces(Simulation& simulation) try {
  std::ignore = simulation.observe();
  return true;
} catch (const SimulationError&) {
  return false;
}

/// Empty unless these steps lead to the state that failed.
std::optional<Snapshot> step_before(const Snapshot& failed, const Snapshot& earlier,
                                    Simulation& simulation) try {
  simulation.restore(earlier);
  simulation.simulate(failed.step - 1 - earlier.step);
  Snapshot before = simulation.snapshot();
  simulation.simulate(1);
  if (simulation.state().positions != failed.system.positions) return {};
  return before;
} catch (const Error&) {
  return {};
}

}  // namespace

void LastGoodStep::start(Simulation& simulation) {
  using Timer = std::chrono::steady_clock;
  const Timer::time_point before = Timer::now();
  kept_.reset();                                // first, so that two need not fit
  if (has_external_forces(simulation)) return;  // a caller's function does not expect steps to come again
  kept_ = simulation.snapshot();
  next_time_ = before + std::max<Timer::duration>(200 * (Timer::now() - before), std::chrono::seconds(5));
}

void LastGoodStep::follow(Simulation& simulation) {
  if (!kept_ || std::chrono::steady_clock::now() < next_time_) return;
  if (has_finite_forces(simulation)) start(simulation);
}

Snapshot LastGoodStep::find(Simulation& simulation) const {
  Snapshot failed = simulation.snapshot();
  if (!kept_ || kept_->step >= failed.step || has_external_forces(simulation) ||
      has_finite_forces(simulation))
    return failed;
  std::optional<Snapshot> before = step_before(failed, *kept_, simulation);
  simulation.restore(failed);
  return before ? std::move(*before) : std::move(failed);
}

}  // namespace forcelink
