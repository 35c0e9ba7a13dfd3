#pragma once

#include "observe/frame.hpp"

namespace forcelink::observing {

/// Each particle's bin, which is negative if it is left out.
struct Bins {
  Values of_particle = Values::constant(0);
  std::uint32_t count = 1;
};

/// All by bin.
struct TotalsByBin {
  std::vector<double> counts;
  std::vector<std::vector<double>> values;
};

/// Of each of the `values` times the `factor`. A density is left a sum. A bin with a term that is not finite
/// has NaN.
TotalsByBin reduce(ObservedFrame& frame, Reduction reduction, std::span<const Values> values,
                   const Bins& bins, const Values& factor = Values::constant(1));

}  // namespace forcelink::observing
