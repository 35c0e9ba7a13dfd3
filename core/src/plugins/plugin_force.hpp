#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "plugins/force.hpp"

namespace forcelink {

/// One force of a plugin, checked against the ABI. It keeps the plugin loaded.
class PluginForce final : public Force {
 public:
  /// `entries` are all those of the plugin that have one name and model. Throws an InputError if they cannot
  /// be used.
  PluginForce(std::shared_ptr<const forcelink_plugin> plugin, std::filesystem::path file,
              const std::vector<const forcelink_force*>& entries);

  [[nodiscard]] std::string title() const override;
  [[nodiscard]] Potential prepare(const Parameters& params,
                                  const Circumstances& circumstances) const override;
  void evaluate(const forcelink_batch& batch, Precision precision,
                forcelink_instruction_set set) const override;

  [[nodiscard]] const forcelink_force* code(Precision precision) const override {
    return precision == Precision::mixed && full_->kind != FORCELINK_KIND_FIELD ? mixed_ : full_;
  }

 private:
  std::shared_ptr<const forcelink_plugin> plugin_;
  std::string label_;  ///< for running_plugin()
  const forcelink_force* mixed_ = nullptr;
  const forcelink_force* full_ = nullptr;
};

/// The plugin's batch function for the widest instruction set that is no wider than `set`.
forcelink_batch_function* batch_function(const forcelink_force& code, forcelink_instruction_set set);

}  // namespace forcelink
