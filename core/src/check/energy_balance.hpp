// Sets the work of a force against the fall of its energy, cell by cell along a line. Unlike a finite
// difference, this needs no step size and holds across kinks.
#pragma once

#include <vector>

#include "check/line.hpp"

namespace forcelink::check {

/// All but `from` and `to` are energies, and are 0 if the potential is not finite in the cell.
struct Cell {
  double from = 0, to = 0;
  bool finite = false;
  double work = 0;      ///< the integral of the force
  double fall = 0;      ///< of the energy, leaving out jumps
  double scale = 0;     ///< the work that the largest force nearby would do
  double rounding = 0;  ///< of a difference of energies; it does not add up over neighbouring cells
  double doubt = 0;     ///< the error of the integral, which does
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
