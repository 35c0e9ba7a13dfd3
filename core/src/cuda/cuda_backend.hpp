// All that the rest of the core sees of CUDA.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "backend/analysis_device.hpp"
#include "backend/backend.hpp"
#include "check/checker.hpp"
#include "plugins/force_set.hpp"
#include "plugins/source_plugin.hpp"

namespace forcelink::cuda {

struct Gpu {
  int index = 0;
  std::string name;
  int architecture = 0;  ///< 90 for compute capability 9.0
  int multiprocessors = 1;
  std::size_t memory = 0;
  std::size_t shared_memory = 0;  ///< the most that a block can have
};

struct Inventory {
  std::vector<Gpu> gpus;
  std::string obstacle;              ///< why none can be used; empty if they can
  std::uint32_t driver_version = 0;  ///< of the latest CUDA that it serves; 0 if there is none
};

/// Works with no driver installed.
Inventory find_gpus();

std::unique_ptr<Backend> make_backend(Precision precision, const Gpu& gpu);
std::unique_ptr<AnalysisDevice> make_analysis_device(const Gpu& gpu, Dispatch dispatch);

/// Evaluates the potential of a plan_alone() for each row of inputs.
std::vector<check::Row> evaluate_rows(const ForcePlan& plan, Dispatch dispatch, const Gpu& gpu,
                                      const std::vector<check::Row>& inputs);

struct GatheredPointers {
  std::vector<std::uint64_t> addresses;
  std::shared_ptr<const void> module;  ///< they mean something only while this lives
};

/// Links the forces, which are plugins', into one module, and reads the pointers that they register.
GatheredPointers gather_pointers(const std::vector<ForcePointer>& forces, Precision precision,
                                 const Gpu& gpu);

/// Of the toolkit that this was built with, or 0. Such a version is 1000 * major + 10 * minor.
std::uint32_t runtime_version();

inline std::string version_text(std::uint32_t version) {
  return std::to_string(version / 1000) + '.' + std::to_string(version % 1000 / 10);
}

// The rest need no GPU. Without NVRTC and nvJitLink, they throw an InputError.

std::uint32_t linker_version();
std::filesystem::path linker_file();
/// That of cuFFT. It throws an InputError too if that is missing.
std::filesystem::path fft_file();

/// NVRTC, making what this dispatch links.
GpuCompiler source_compiler(Dispatch dispatch);

/// These take a plan_alone().
check::KernelFacts examine_kernel(const ForcePlan& plan, int architecture);
ExportedKernel export_kernel(const ForcePlan& plan);

}  // namespace forcelink::cuda
