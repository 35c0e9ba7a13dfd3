// Writes a law as CUDA source.
#pragma once

#include <string>

#include "formula/law.hpp"

namespace forcelink::formula {

/// See Compiled::device_source. A graph holds no names, so none can reach the source.
std::string write_device_source(const Law& law, const std::string& name, int precision);

}  // namespace forcelink::formula
