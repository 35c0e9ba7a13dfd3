#pragma once

#include <string>
#include <vector>

#include <forcelink/simulation.hpp>

#include "config/json_cursor.hpp"
#include "config/ramp_config.hpp"

namespace forcelink {

struct IntegratorConfig {
  Place place;
  std::string kind;
  Integrator method;  ///< with ramps as ramp_config.hpp reads them
  std::vector<std::string> frozen, unthermostatted;

  /// Sets the simulation's integrator, with ramps scheduled over `stage`. An InputError names the place in
  /// the config.
  void apply_to(Simulation& simulation, const Span& stage) const;
};

IntegratorConfig read_integrator(const JsonCursor& integrator);

}  // namespace forcelink
