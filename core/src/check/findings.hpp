// Declares the checker's tests that have files of their own. docs/check.md gives their rules.
#pragma once

#include <string>

#include "check/checker.hpp"

namespace forcelink::check {

/// A Finding without its test's name.
struct Outcome {
  Verdict verdict = Verdict::passed;
  std::string detail;
};

Outcome test_derivative(const Subject& subject);
Outcome test_symmetry(const Subject& subject);
Outcome test_finite(const Subject& subject);
Outcome test_precision(const Subject& subject);
Outcome test_gpu(const Subject& subject);

}  // namespace forcelink::check
