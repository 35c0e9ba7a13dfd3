#pragma once

#include "plugins/force.hpp"

namespace forcelink {

/// A force that is text. On the CPU, its bytecode or its field program runs over batches.
class FormulaForce final : public Force {
 public:
  /// Throws an ArgumentError.
  FormulaForce(const Formula& text, forcelink_kind kind, const std::vector<std::string>& parameter_names);

  [[nodiscard]] std::string title() const override { return title_; }
  [[nodiscard]] Potential prepare(const Parameters& params,
                                  const Circumstances& circumstances) const override;
  void evaluate(const forcelink_batch& batch, Precision precision,
                forcelink_instruction_set set) const override;
  [[nodiscard]] const formula::Compiled* formula() const override { return &compiled_; }

 private:
  formula::Compiled compiled_;
  std::string title_;
};

}  // namespace forcelink
