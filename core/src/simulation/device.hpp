#pragma once

#include <memory>
#include <optional>
#include <string>

#include <forcelink/options.hpp>

#include "cpu/instruction_set.hpp"
#include "model/backend.hpp"

namespace forcelink {

/// The CPU or the GPU that the options ask for.
class Device {
 public:
  /// Throws an InputError if there is no such device.
  explicit Device(const Options& options);

  [[nodiscard]] const std::string& description() const { return description_; }

  /// Throws an ArgumentError if the force cannot run here. Returns what the user should know of how it will.
  std::optional<std::string> admit(const Force& force);

  [[nodiscard]] std::unique_ptr<Backend> make_backend(const ForcePlan& plan, const Geometry& geometry) const;

 private:
  std::optional<int> gpu_;
  Precision precision_;
  Dispatch dispatch_;
  bool dispatch_was_asked_for_;
  int threads_;
  InstructionSet instruction_set_;
  std::string description_;
};

}  // namespace forcelink
