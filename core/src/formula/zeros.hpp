// Finds where a pair formula is 0 by its form alone.
#pragma once

#include <string>
#include <vector>

namespace forcelink::formula {

struct Potential;

struct Zeros {
  bool everywhere = false;
  std::vector<std::string> without;  ///< attributes, or "charge": it is 0 if either particle's is
};

/// `uniform_values` are those of Graph::evaluate().
Zeros find_zeros(const Potential& potential, const std::vector<double>& uniform_values);

}  // namespace forcelink::formula
