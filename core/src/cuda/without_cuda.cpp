// Takes the place of this folder in a build with no CUDA Toolkit.

#include <forcelink/error.hpp>

#include "cuda/cuda_backend.hpp"

namespace forcelink::cuda {

constexpr const char* cpu_only = "this forcelink was built without the CUDA Toolkit";

Inventory find_gpus() { return {{}, cpu_only}; }

std::unique_ptr<Backend> make_backend(Precision, const Gpu&) { throw InputError(cpu_only); }
std::unique_ptr<AnalysisDevice> make_analysis_device(const Gpu&, Dispatch) { throw InputError(cpu_only); }
std::vector<check::Row> evaluate_rows(const ForcePlan&, Dispatch, const Gpu&,
                                      const std::vector<check::Row>&) {
  throw InputError(cpu_only);
}
GatheredPointers gather_pointers(const std::vector<ForcePointer>&, Precision, const Gpu&) {
  throw InputError(cpu_only);
}
std::uint32_t runtime_version() { return 0; }
std::uint32_t linker_version() { throw InputError(cpu_only); }
std::filesystem::path linker_file() { throw InputError(cpu_only); }
std::filesystem::path fft_file() { throw InputError(cpu_only); }
GpuCompiler source_compiler(Dispatch) { throw InputError(cpu_only); }
check::KernelFacts examine_kernel(const ForcePlan&, int) { throw InputError(cpu_only); }
ExportedKernel export_kernel(const ForcePlan&) { throw InputError(cpu_only); }

}  // namespace forcelink::cuda
