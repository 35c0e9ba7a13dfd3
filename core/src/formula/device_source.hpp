// Writes a potential as CUDA source.
#pragma once

#include <string>

#include "formula/potential.hpp"

namespace forcelink::formula {

/// See Compiled::device_source. A graph holds no names, so none can reach the source.
std::string write_device_source(const Potential& potential, const std::string& name, int precision);

/// The potential must have an energy, if only of 0.
std::string write_field_device_source(const Potential& potential, const std::string& name);

}  // namespace forcelink::formula
