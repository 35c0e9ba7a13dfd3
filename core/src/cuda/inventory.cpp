// Finds this machine's GPUs.

#include <forcelink/error.hpp>

#include "cuda/cuda_backend.hpp"
#include "cuda/resources.hpp"
#include "cuda/runtime_compiler.hpp"

namespace forcelink::cuda {
namespace {

constexpr const char* no_card = "the driver lists none";

/// Empty if kernels can be made for one of them.
std::string why_none_serves(const std::vector<Gpu>& gpus) {
  std::string obstacle = no_card;
  for (const Gpu& gpu : gpus) {
    try {
      target_for(gpu.architecture);
      if (gpu.architecture >= FORCELINK_OLDEST_GPU) return {};
      obstacle = "this forcelink was built for a newer GPU alone: build it with -DFORCELINK_ALL_GPUS=ON";
    } catch (const InputError& error) {
      obstacle = error.what();
    }
  }
  return obstacle;
}

}  // namespace

Inventory find_gpus() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0)
    return {{}, "no NVIDIA driver is installed"};
  int count = 0;
  if (const cudaError_t result = cudaGetDeviceCount(&count); result != cudaSuccess) {
    cudaGetLastError();
    return {{},
            result == cudaErrorNoDevice ? no_card : cudaGetErrorString(result),
            static_cast<std::uint32_t>(driver)};
  }
  Inventory inventory{.driver_version = static_cast<std::uint32_t>(driver)};
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, device), "cudaGetDeviceProperties");
    inventory.gpus.push_back({device, properties.name, 10 * properties.major + properties.minor,
                              properties.multiProcessorCount, properties.totalGlobalMem,
                              properties.sharedMemPerBlockOptin});
  }
  inventory.obstacle = why_none_serves(inventory.gpus);
  return inventory;
}

}  // namespace forcelink::cuda
