// What Simulation::check() finds.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include <forcelink/export.hpp>

namespace forcelink {

enum class Verdict {
  passed,
  skipped,  ///< it does not apply, or cannot be done on this machine
  warning,  ///< worth knowing, and not wrong in itself
  failed,
};

struct Finding {
  std::string test;  ///< such as "derivative"
  Verdict verdict = Verdict::passed;
  std::string detail;  ///< what was measured, and where
};

struct CurvePoint {
  double at = 0, energy = 0, force = 0;
};

struct InteractionReport {
  std::string description;  ///< as in: "lj" between "1" and "all"
  std::vector<Finding> findings;
  std::string axis;  ///< what the curve runs along: "r" for a pair force
  bool has_energy = false;
  std::vector<CurvePoint> curve;
  std::size_t interaction = 0;  ///< its index in the simulation
};

/// One report for each interaction, in order, or for each of its pairs of types if it depends on them.
using CheckReport = std::vector<InteractionReport>;

/// An SVG picture of each interaction's energy and force.
FORCELINK_API std::string plot_svg(const CheckReport& report);

}  // namespace forcelink
