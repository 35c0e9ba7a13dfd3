// A simulation's state as doubles, by name. c_api.h lists the names.
#pragma once

#include <span>
#include <string>

#include <forcelink/simulation.hpp>

namespace forcelink {

double get_scalar(Simulation& simulation, const std::string& name);

/// These throw an InputError, and touch nothing, unless `values` has exactly the array's length.
void get_array(Simulation& simulation, const std::string& name, std::span<double> values);
void set_array(Simulation& simulation, const std::string& name, std::span<const double> values);
void get_attribute(Simulation& simulation, const std::string& name, std::span<double> values);
void set_attribute(Simulation& simulation, const std::string& name, std::span<const double> values);

}  // namespace forcelink
