// Takes the place of this folder in a build with no CUDA Toolkit.

#include <forcelink/error.hpp>

#include "cuda/cuda_backend.hpp"

namespace forcelink::cuda {

constexpr const char* cpu_only = "this forcelink was built without the CUDA Toolkit";

Inventory find_gpus() { return {{}, cpu_only}; }

std::uint32_t linker_version() { throw Error(cpu_only); }

std::unique_ptr<Backend> make_backend(const ForcePlan& /*plan*/, const Geometry& /*geometry*/,
                                      Precision /*precision*/, Dispatch /*dispatch*/, int /*device*/) {
  throw Error(cpu_only);
}

}  // namespace forcelink::cuda
