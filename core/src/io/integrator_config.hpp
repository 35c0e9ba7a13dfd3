#pragma once

#include <string>
#include <vector>

#include <forcelink/integrators.hpp>

#include "io/json_cursor.hpp"

namespace forcelink {

struct IntegratorConfig {
  Place place;
  std::string kind;
  Integrator method;  ///< with ramps as ramp_config.hpp reads them
  std::vector<std::string> frozen, unthermostatted;
};

IntegratorConfig read_integrator(const JsonCursor& integrator);

}  // namespace forcelink
