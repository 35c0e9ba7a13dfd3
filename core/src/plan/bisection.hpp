// Cuts the box into domains: in two, and each part again.
#pragma once

#include <span>
#include <vector>

#include <forcelink/system.hpp>

#include "physics/region.hpp"

namespace forcelink {

struct Division {
  int domains = 1;
  Vector shares{1, 1, 1};  ///< of each edge, the most that a domain has when they are all of one size
};

/// As many domains as there are ranks, unless that would leave one narrower than `range`.
Division divide(const Box& box, double range, int ranks);

/// Regions that fill the box, with as many of the sample in each; with no sample, of equal size.
std::vector<Region> bisect(const Box& box, int domains, std::span<ReferencePosition> sample);

}  // namespace forcelink
