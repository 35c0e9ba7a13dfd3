#include "plot/scale.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

namespace forcelink::plot {
namespace {

std::string power_of_ten(int exponent) {
  constexpr const char* superscripts[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
  std::string text = "10";
  for (const char c : std::to_string(exponent)) text += c == '-' ? "⁻" : superscripts[c - '0'];
  return text;
}

/// A range whose span is finite and not zero.
Range drawable(Range range) {
  range = {std::clamp(range.low, -1e300, 1e300), std::clamp(range.high, -1e300, 1e300)};
  const double size = std::max(std::abs(range.low), std::abs(range.high));
  if (size < 1e-290) return {-1, 1};
  if (range.span() < 1e-12 * size) return {range.low - size / 2, range.high + size / 2};
  return range;
}

/// The smallest of 1, 2 or 5 times a power of ten that is at least `least`.
double round_step(double least) {
  const double decade = std::pow(10.0, std::floor(std::log10(least)));
  return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

}  // namespace

std::string Scale::caption(const std::string& name, const std::string& unit) const {
  if (exponent == 0) return unit.empty() ? name : fmt::format("{} ({})", name, unit);
  return fmt::format("{} ({}{}{})", name, power_of_ten(exponent), unit.empty() ? "" : " ", unit);
}

Scale linear_scale(const Range& values, Ends ends, Labels labels) {
  const Range covered = drawable(values);
  const double step = round_step(covered.span() / 7);
  // A curve that passes a tick by less than a line's width does not earn another step.
  const double first = std::floor(covered.low / step + 0.01);
  const auto steps = static_cast<int>(std::ceil(covered.high / step - 0.01) - first);

  Scale scale{{first * step, (first + steps) * step}};
  const double size = std::max(std::abs(scale.range.low), std::abs(scale.range.high));
  if (labels == Labels::typeset && (size >= 1e5 || size < 1e-2))
    scale.exponent = 3 * static_cast<int>(std::floor(std::log10(size) / 3));
  if (ends == Ends::at_values && values.span() > step) scale.range = values;

  const int digits = std::max(5, 2 + static_cast<int>(std::log10(std::abs(first) + steps)));
  for (int i = 0; i <= steps; ++i) {
    const double value = (first + i) * step;
    if (std::abs(scale.fraction(value) - 0.5) > 0.51) continue;
    const std::string label = fmt::format("{:.{}g}", value / std::pow(10.0, scale.exponent), digits);
    scale.ticks.push_back({value, labels == Labels::typeset ? with_minus_sign(label) : label});
  }
  return scale;
}

Scale decade_scale(const Range& logarithms) {
  const auto low = static_cast<int>(std::floor(logarithms.low + 0.01));
  const int high = std::max(low + 1, static_cast<int>(std::ceil(logarithms.high - 0.01)));
  Scale scale{{1.0 * low, 1.0 * high}};
  for (int decade = low; decade <= high; decade += (high - low) / 8 + 1)
    scale.ticks.push_back({1.0 * decade, power_of_ten(decade)});
  return scale;
}

std::string with_minus_sign(const std::string& number) {
  return number.starts_with('-') ? fmt::format("−{}", number.substr(1)) : number;
}

}  // namespace forcelink::plot
