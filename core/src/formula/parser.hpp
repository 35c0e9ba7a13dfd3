// The grammar of formulas.
#pragma once

#include <string_view>
#include <vector>

#include "formula/text.hpp"
#include "physics/operations.hpp"

namespace forcelink::formula {

/// One step of an expression in postfix order.
struct Step {
  enum class Kind { number, name, operation, swapped_operation, choice };

  Kind kind;
  bytecode::Operation operation{};
  double number = 0;
  std::string_view name;
  int nesting = 0;  ///< around a name
};

struct Statement {
  std::string_view name;    ///< empty for the formula's value
  std::vector<Step> steps;  ///< they leave one value for each component
  int nesting = 0;          ///< at its deepest
};

/// Exactly one statement has no name. If it is a vector, it is three expressions with commas between them.
/// Names are views of the text, and are not yet looked up.
std::vector<Statement> parse(const Text& text, bool is_vector);

[[nodiscard]] bool is_function(std::string_view name);

}  // namespace forcelink::formula
