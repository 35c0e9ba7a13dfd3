#include "backend/backend.hpp"

namespace forcelink {

StepReport& StepReport::operator+=(const StepReport& other) {
  sums += other.sums;
  culprit = std::min(culprit, other.culprit);
  crowded = std::min(crowded, other.crowded);
  list_is_stale |= other.list_is_stale;
  return *this;
}

Advance end_step(const Task& task, StepReport report, const StepParameters& parameters, double dt,
                 IntegratorState& state) {
  if (task.domains != nullptr) report = task.domains->share().sum(report);
  if (report.culprit != absent || report.crowded != absent)
    return {.culprit = culprit_of(report.culprit), .crowded = culprit_of(report.crowded)};
  if (!update_bath(state, task.integrator.variant, parameters, report.sums, dt)) return {};
  return {.steps = 1, .list_is_stale = report.list_is_stale != 0};
}

Readings ready_readings(std::vector<Reading> readings) {
  std::promise<std::vector<Reading>> ready;
  ready.set_value(std::move(readings));
  return ready.get_future();
}

}  // namespace forcelink
