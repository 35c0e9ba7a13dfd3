// Tells whether a force is still the one that a snapshot was taken with. It compares what the force gives and
// not its bytes, so a plugin that was only built again is the same, and an edited table is not.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

/// Sums of what an interaction's potentials give over their whole range, on the CPU and in double precision.
/// What a potential reads of particles is taken from `particles`, which is a whole system.
std::vector<double> sample_force(const Interaction& interaction, const System& particles, const Clock& clock);

/// Keeps the samples that no state of the particles changes, since a run may have hundreds of tables.
class ForceSamples {
 public:
  std::vector<double> of(const Interaction& interaction, const System& particles, const Clock& clock);
  void forget_old_potentials();

 private:
  std::map<std::weak_ptr<const Potential>, std::vector<double>, std::owner_less<>> by_potential_;
};

/// Whether two such samples differ by no more than rounding.
bool is_same_force(const std::vector<double>& then, const std::vector<double>& now, const Force& force);

}  // namespace forcelink
