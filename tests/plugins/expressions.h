// Expressions in r, for the SDK to differentiate and for a test to evaluate with <cmath>.
#pragma once

#include <algorithm>
#include <cmath>

// clang-format off
#define FOR_EACH_EXPRESSION(X) \
  X(sqrt(r) + cbrt(r) + hypot(r, 2 * r + 1)) \
  X(exp(-r) + exp2(r) + expm1(r / 3)) \
  X(log(r) + log2(r) + log10(r) + log1p(r)) \
  X(sin(r) + 2 * cos(3 * r) + tan(r / 2)) \
  X(asin(r / 3) + 2 * acos(r / 4) + atan(r) + atan2(r, 2 - r * r)) \
  X(sinh(r) + 2 * cosh(r) + tanh(r) + asinh(r) + acosh(1 + r) + atanh(r / 3)) \
  X(erf(r) + 3 * erfc(r / 2) / r) \
  X(abs(r - 1.5F) + fabs(1 - r) + floor(r) * r + ceil(r) + round(r)) \
  X(4.0 * pow(0.9 / r, 12) + pow(r, -3) + pow(r, 0) + pow(-r, 3.0)) \
  X(pow(r, 2.5) + pow(r, -0.3) + pow(2, r) + pow(r, r)) \
  X(std::exp(r) * std::pow(r, 2) + std::abs(-r) + std::max(1.0, r * r) + std::clamp(r, 1.0, 2.0)) \
  X(r < 1 ? 1 / r : r >= 2 ? 7 : (3 - r) / (1 + r * r)) \
  X(fmin(r, 1.1) + fmax(0, r - 1) + sqrt(fmax(0, r - 1)) + pow(fmax(0, r - 1), 0.5))
// clang-format on
