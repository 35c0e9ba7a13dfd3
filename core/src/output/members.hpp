#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <forcelink/simulation.hpp>

#include "output/about.hpp"
#include "simulation/observer_of.hpp"
#include "text/names.hpp"

namespace forcelink {

/// Of a set that is to be measured. Throws an ArgumentError about `argument` if it is unknown, empty or
/// changing.
inline std::vector<bool> members_to_measure(Simulation& simulation, const std::string& set,
                                            const std::string& argument) {
  if (observer_of(simulation).is_changing(set))
    throw ArgumentError(
        argument, "the set " + quote(set) + " follows a condition, but this needs one with fixed members");
  std::vector<bool> members = about(argument, [&] { return simulation.members(set); });
  if (std::ranges::count(members, true) == 0)
    throw ArgumentError(argument, "the set " + quote(set) + " has no particles");
  return members;
}

}  // namespace forcelink
