// Finds the last state whose forces were finite. A step overwrites the state before it, so by the time that a
// force fails, that state is gone. Runs repeat to the bit, so it can be made again from an earlier one.
#pragma once

#include <chrono>
#include <optional>

#include <forcelink/simulation.hpp>

namespace forcelink {

class LastGoodStep {
 public:
  /// Keeps the present state. It is needed whenever the settings may have changed.
  void start(Simulation& simulation);

  /// Keeps the present state now and then, so seldom that it takes at most 0.5% of the time.
  void follow(Simulation& simulation);

  /// After a failure: the present state if its forces are finite, or else that of the step before. If a
  /// program has changed the simulation since the kept state, only the present one can be had. The simulation
  /// stays where it is.
  Snapshot find(Simulation& simulation) const;

 private:
  std::optional<Snapshot> kept_;
  std::chrono::steady_clock::time_point next_time_;
};

}  // namespace forcelink
