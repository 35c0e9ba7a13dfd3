// Settles which of the events that have fired at one step happen.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "model/driving.hpp"

namespace forcelink {

/// Particles go by ordinal.
struct Reactions {
  struct Bond {
    std::array<std::uint32_t, 2> members;
    const NewBond* rule;
  };

  std::vector<std::size_t> broken;  ///< places among the system's bonds, in order
  std::vector<Bond> formed;
  std::map<std::uint32_t, std::uint32_t> new_types;
  std::map<std::uint32_t, const ParticleDivision*> divided;
  std::vector<std::int64_t> removed;  ///< ids
  std::map<std::string, double> counts;
};

/// Events come in their order, and the firings of one in a random order. A particle that changes its type,
/// divides or goes takes part in nothing later. A bond that breaks still counts against new ones at this
/// step. The result borrows `events`. Throws an InputError if a test has failed.
Reactions settle(std::vector<Firing> firings, const std::vector<CheckedDriving::Testing>& events,
                 const System& whole);

}  // namespace forcelink
