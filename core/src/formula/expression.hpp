#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "physics/quantities.hpp"

namespace forcelink::formula {

/// A formula whose names the caller gives a meaning, as an observable's has.
class Expression {
 public:
  /// Throws an ArgumentError for `argument`. With one of its names as `by`, it is the formula's derivative by
  /// that.
  Expression(std::string argument, std::string text, const std::string& by = {});

  /// The program's first inputs.
  [[nodiscard]] const std::vector<std::string>& names() const { return names_; }
  /// The rest of them.
  [[nodiscard]] const std::vector<double>& constants() const { return constants_; }
  [[nodiscard]] const observing::Program& program() const { return program_; }
  /// Whether it is no more than one name.
  [[nodiscard]] bool is_name() const { return program_.step_count == 1 && constants_.empty(); }

  /// With a value for each name.
  [[nodiscard]] double operator()(std::span<const double> values) const;

  /// Throws an ArgumentError that says what is wrong with one of its names.
  [[noreturn]] void fail(const std::string& problem) const;

 private:
  std::string argument_, text_;
  std::vector<std::string> names_;
  std::vector<double> constants_;
  observing::Program program_;
};

}  // namespace forcelink::formula
