// Maps values onto an axis of a chart, and labels its ticks.
#pragma once

#include <string>
#include <vector>

#include "plot/range.hpp"

namespace forcelink::plot {

struct Scale {
  struct Tick {
    double value;
    std::string label;
  };
  Range range;
  std::vector<Tick> ticks;
  int exponent = 0;  ///< of the power of ten that the labels leave out

  /// 0 at the low end of the axis, and 1 at the high end.
  [[nodiscard]] double fraction(double value) const { return (value - range.low) / range.span(); }

  /// Such as "time (10³ fs)". `unit` may be empty.
  [[nodiscard]] std::string caption(const std::string& name, const std::string& unit = "") const;
};

/// Where a linear scale ends.
enum class Ends { at_ticks, at_values };

/// Typeset labels have a true minus sign, and leave the power of ten of large or small values to the caption.
enum class Labels { plain, typeset };

/// About five round steps that cover `values`, which may be a single value.
Scale linear_scale(const Range& values, Ends ends, Labels labels);

/// Whole decades. The scale's values are base-10 logarithms.
Scale decade_scale(const Range& logarithms);

/// Replaces a leading hyphen by U+2212.
std::string with_minus_sign(const std::string& number);

}  // namespace forcelink::plot
