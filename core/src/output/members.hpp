#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <forcelink/simulation.hpp>

#include "output/about.hpp"
#include "text/names.hpp"

namespace forcelink {

/// Of a set that is to be measured. Throws an ArgumentError about `argument` if it is unknown or empty.
inline std::vector<bool> members_to_measure(Simulation& simulation, const std::string& set,
                                            const std::string& argument) {
  std::vector<bool> members = about(argument, [&] { return simulation.members(set); });
  if (std::ranges::count(members, true) == 0)
    throw ArgumentError(argument, "the set " + quote(set) + " has no particles");
  return members;
}

}  // namespace forcelink
