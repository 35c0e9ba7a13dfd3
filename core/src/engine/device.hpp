#pragma once

#include <memory>
#include <optional>
#include <string>

#include <forcelink/options.hpp>

#include "cuda/cuda_backend.hpp"
#include "plan/footprint.hpp"
#include "plugins/instruction_set.hpp"

namespace forcelink {

/// The CPU or the GPU that the options ask for.
class Device {
 public:
  /// Throws an InputError if there is no such device. The ranks of a machine take its GPUs in turn.
  explicit Device(const Options& options, const Position& position = {});

  [[nodiscard]] const std::string& description() const { return description_; }

  /// Throws an ArgumentError if the force cannot run here. Returns what the user should know of how it will.
  std::optional<std::string> admit(const Force& force);

  /// Throws an InputError, with the size that is needed, if the GPU or the host has less memory than that.
  void require_memory(const Footprint& footprint) const;

  [[nodiscard]] std::unique_ptr<Backend> make_backend() const;
  [[nodiscard]] std::unique_ptr<AnalysisDevice> make_analysis_device() const;
  /// The same device, for evaluations in double precision.
  [[nodiscard]] Device in_double() const {
    Device device = *this;
    device.precision_ = Precision::full;
    return device;
  }
  [[nodiscard]] Dispatch dispatch() const { return dispatch_; }

  [[nodiscard]] ListTuning list_tuning(double particles, int ranks) const;

  /// For a source's GPU code; nothing on the CPU.
  [[nodiscard]] GpuCompiler gpu_compiler() const;

  /// The addresses of these plugins' forces here. Throws an InputError if one cannot run here.
  [[nodiscard]] cuda::GatheredPointers gather_pointers(const std::vector<ForcePointer>& forces);

  [[nodiscard]] std::vector<check::Row> evaluate_on_gpu(const ForcePlan& plan,
                                                        const std::vector<check::Row>& inputs);

  /// CUDA's number for it; none for the CPU.
  [[nodiscard]] std::optional<int> gpu() const { return gpu_ ? std::optional(gpu_->index) : std::nullopt; }
  [[nodiscard]] InstructionSet instruction_set() const { return instruction_set_; }
  /// Of this GPU, or of a typical one.
  [[nodiscard]] int architecture() const { return gpu_ ? gpu_->architecture : 90; }

 private:
  std::optional<cuda::Gpu> gpu_;
  Precision precision_;
  Dispatch dispatch_;
  bool dispatch_was_asked_for_;
  int local_ranks_, threads_;
  InstructionSet instruction_set_;
  std::string description_;
};

}  // namespace forcelink
