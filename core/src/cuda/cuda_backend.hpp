// All that the rest of the core sees of CUDA.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "model/backend.hpp"

namespace forcelink::cuda {

struct Inventory {
  std::vector<std::string> names;
  std::string why_none;
};

/// Works with no driver installed.
Inventory find_gpus();

/// Of nvJitLink: 1000 * major + 10 * minor.
std::uint32_t linker_version();

std::unique_ptr<Backend> make_backend(const ForcePlan& plan, const Geometry& geometry, Precision precision,
                                      Dispatch dispatch, int device);

}  // namespace forcelink::cuda
