#pragma once

#include <forcelink/check.hpp>

#include "engine/device.hpp"
#include "model/model.hpp"

namespace forcelink {

/// Measures the error of a long-range interaction's forces, against the same sum made a hundred times finer
/// in double precision. The model must have all particles, as they are now.
Finding measure_mesh_error(Model model, std::size_t interaction, Device& device);

}  // namespace forcelink
