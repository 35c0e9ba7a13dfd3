// Cuts a formula into numbers, names and symbols.
#pragma once

#include <string_view>
#include <vector>

#include "formula/text.hpp"

namespace forcelink::formula {

struct Token {
  enum class Kind { number, name, symbol, end };

  Kind kind;
  std::string_view spelling;  ///< a part of the text, so also its place
  double number = 0;
};

/// The last is always Kind::end.
std::vector<Token> tokenize(const Text& text);

}  // namespace forcelink::formula
