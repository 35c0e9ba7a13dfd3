// Sets the work of a force against the fall of its energy, cell by cell along a line. Unlike a finite
// difference, this needs no step size and holds across kinks.
#pragma once

#include <vector>

#include "check/line.hpp"

namespace forcelink::check {

/// One interval of a line. All members but `from` and `to` are energies, and are 0 if the potential is not
/// finite in the interval.
struct Cell {
  double from = 0, to = 0;
  bool finite = false;
  double work = 0;      ///< the integral of the force
  double fall = 0;      ///< the drop in energy, leaving out jumps
  double scale = 0;     ///< the work that the largest force nearby would do
  double rounding = 0;  ///< the error of `fall`, which does not add up over neighbouring cells
  double doubt = 0;     ///< the error of `work`, which adds up over neighbouring cells
};

struct Jump {
  double at = 0, rise = 0;
};

struct EnergyBalance {
  std::vector<Cell> cells;
  std::vector<Jump> jumps;
};

EnergyBalance balance_energy(const Line& line);

}  // namespace forcelink::check
