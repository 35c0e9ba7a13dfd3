#include "engine/device.hpp"

#include <charconv>

#include <fmt/format.h>
#include <forcelink/error.hpp>

#include "cpu/cpu_backend.hpp"
#include "cpu/thread_count.hpp"
#include "cuda/tuning.hpp"
#include "os/os.hpp"
#include "plugins/plugin_force.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// None for any.
std::optional<int> gpu_index(std::string_view name) {
  constexpr std::string_view prefix = "gpu:";
  if (name.empty() || name == "gpu") return {};
  int index = -1;
  if (!name.starts_with(prefix) ||
      std::from_chars(name.data() + prefix.size(), name.data() + name.size(), index).ptr !=
          name.data() + name.size() ||
      index < 0) {
    throw ArgumentError("device", fmt::format("{} is not cpu, gpu or gpu:N", quote(name)));
  }
  return index;
}

}  // namespace

Device::Device(const Options& options, const Position& position)
    : precision_(options.precision),
      dispatch_(options.dispatch.value_or(Dispatch::fused)),
      dispatch_was_asked_for_(options.dispatch.has_value()),
      local_ranks_(position.local_count),
      threads_(options.threads == 0 ? default_thread_count(local_ranks_) : options.threads),
      instruction_set_(choose_instruction_set()) {
  if (options.threads < 0 || options.threads > max_threads) {
    throw ArgumentError("threads", fmt::format("{} is not between 0 and {}", options.threads, max_threads));
  }
  const char* precision = precision_ == Precision::mixed ? "mixed" : "double";
  description_ = fmt::format("cpu ({} thread{}, {}), {} precision", threads_, threads_ == 1 ? "" : "s",
                             name_of(instruction_set_), precision);
  if (options.device == "cpu") return;

  const std::optional<int> chosen = gpu_index(options.device);
  const cuda::Inventory found = cuda::find_gpus();
  if (options.device.empty() && !found.obstacle.empty()) {
    description_ += "; no GPU: " + found.obstacle;
    return;
  }
  if (!found.obstacle.empty())
    throw ArgumentError("device", "there is no GPU: " + found.obstacle + "; see `forcelink doctor`");
  const int index = chosen.value_or(position.local_index % static_cast<int>(found.gpus.size()));
  if (index >= std::ssize(found.gpus)) {
    throw ArgumentError("device",
                        fmt::format("there is no gpu:{}; the last is gpu:{}", index, found.gpus.size() - 1));
  }
  gpu_ = found.gpus[index];
  description_ = fmt::format("gpu:{} ({}), {} precision, {} dispatch", index, gpu_->name, precision,
                             dispatch_ == Dispatch::fused ? "fused" : "table");
}

std::optional<std::string> Device::admit(const Force& force) {
  if (!gpu_ || force.formula() != nullptr) return {};
  const std::string subject = fmt::format("{} ({})", force.title(), force.info().file.string());
  if (!force.info().has_gpu_code) {
    throw ArgumentError("force",
                        subject + " has no GPU code: rebuild it with nvcc, or choose the device cpu");
  }
  const std::uint32_t built = force.code(precision_)->image->toolkit_version;
  const std::uint32_t linker = cuda::linker_version();
  const std::string versions = fmt::format("{} was built with CUDA {}, and the linker is from CUDA {}",
                                           subject, cuda::version_text(built), cuda::version_text(linker));
  if (built > linker) throw ArgumentError("force", versions + ", which is older: rebuild the plugin");
  // LTO-IR can be read only within a major release. PTX can be read by all later ones.
  if (built / 1000 == linker / 1000 || dispatch_ == Dispatch::table) return {};
  if (dispatch_was_asked_for_)
    throw ArgumentError("force", versions + ": rebuild the plugin, or choose table dispatch");
  dispatch_ = Dispatch::table;
  return versions + ", so this run uses table dispatch, which is slower";
}

void Device::require_memory(const Footprint& footprint) const {
  const auto require = [&](double needed, double present, const std::string& holder) {
    if (needed <= present) return;
    throw InputError(fmt::format(
        "{:.0f} particles{} need about {:.1f} GiB of memory, and {} has {:.1f} GiB", footprint.particles,
        footprint.neighbors > 0 ? fmt::format(" with {:.0f} neighbours each", footprint.neighbors) : "",
        needed / 0x1p30, holder, present / 0x1p30));
  };
  const double working = footprint.working(precision_);
  if (gpu_) require(working, static_cast<double>(gpu_->memory), fmt::format("gpu:{}", gpu_->index));
  const double staging = footprint.staging(precision_);
  require(local_ranks_ * (gpu_ ? staging : std::max(staging, working)), os::physical_memory(),
          local_ranks_ == 1 ? "the host" : fmt::format("the host, for its {} ranks,", local_ranks_));
}

std::unique_ptr<Backend> Device::make_backend() const {
  if (gpu_) return cuda::make_backend(precision_, *gpu_);
  return cpu::make_backend(precision_, threads_, instruction_set_);
}

std::unique_ptr<AnalysisDevice> Device::make_analysis_device() const {
  return gpu_ ? cuda::make_analysis_device(*gpu_, dispatch_)
              : cpu::make_analysis_device(threads_, instruction_set_);
}

ListTuning Device::list_tuning(double particles, int ranks) const {
  if (gpu_) return cuda::tuning_for(particles / ranks, gpu_->multiprocessors, ranks).lists;
  return ranks > 1 ? ListTuning() : ListTuning{.skin_factor = 0.8, .seeks_missing_pairs = true};
}

GpuCompiler Device::gpu_compiler() const { return gpu_ ? cuda::source_compiler(dispatch_) : GpuCompiler{}; }

cuda::GatheredPointers Device::gather_pointers(const std::vector<ForcePointer>& forces) {
  cuda::GatheredPointers on_cpu;
  for (const ForcePointer& force : forces) {
    admit(*force);
    on_cpu.addresses.push_back(
        reinterpret_cast<std::uintptr_t>(batch_function(*force->code(precision_), instruction_set_)));
  }
  return gpu_ ? cuda::gather_pointers(forces, precision_, *gpu_) : on_cpu;
}

std::vector<check::Row> Device::evaluate_on_gpu(const ForcePlan& plan,
                                                const std::vector<check::Row>& inputs) {
  return cuda::evaluate_rows(plan, dispatch_, gpu_.value(), inputs);
}

}  // namespace forcelink
