#pragma once

#include "model/interaction.hpp"

namespace forcelink {

/// One number among an interaction's parameters, at one step. Its path is "sigma"; or "sigma.A" if it is
/// given by type, "sigma.A.B" if by pair, and "p.0" in an array.
class OneParameter {
 public:
  /// Throws an ArgumentError if the path names no number.
  OneParameter(const Interaction& interaction, const std::string& path, std::uint64_t step);

  [[nodiscard]] double value() const { return value_; }
  /// The interaction's, with this one replaced.
  [[nodiscard]] Parameters params_with(double value) const;

 private:
  /// Calls visit(path, number) for each number of `params`, where `number` is a double or a Ramp.
  void for_each_number(Parameters& params, const auto& visit) const;

  Parameters params_;
  std::vector<std::string> type_names_;
  std::string path_;
  double value_ = 0;
};

}  // namespace forcelink
