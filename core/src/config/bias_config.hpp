// A config's "variables" and "biases".
#pragma once

#include <forcelink/simulation.hpp>

#include "config/ramp_config.hpp"

namespace forcelink {

struct VariableConfig {
  std::string name;
  Variable variable;
  Place place;
};

struct BiasConfig {
  std::string energy;
  Parameters params;  ///< with ramps as ramp_config.hpp reads them
  Place place;

  /// Its ramps follow `stage`. An InputError gives the entry's place.
  std::size_t add_to(Simulation& simulation, const Span& stage) const;
};

VariableConfig read_variable(const std::string& name, const JsonCursor& entry);
BiasConfig read_bias(const JsonCursor& entry);
/// Of a config or of a stage.
std::vector<BiasConfig> read_biases(const JsonCursor& owner);

}  // namespace forcelink
