// Any type name as one word of a text file. A byte that would not be safe there is written as in a URL:
// "%20".
#pragma once

#include <charconv>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace forcelink {

/// Also escapes the first character if it is one of `not_first`. The empty name becomes a lone "%".
inline std::string percent_encoded(std::string_view name, std::string_view not_first = "") {
  constexpr std::string_view special = R"(%#$&"\=)";
  std::string word;
  for (const char c : name) {
    const auto byte = static_cast<unsigned char>(c);
    const bool is_safe = byte > ' ' && byte <= '~' && special.find(c) == std::string_view::npos &&
                         !(word.empty() && not_first.find(c) != std::string_view::npos);
    word += is_safe ? std::string(1, c) : fmt::format("%{:02X}", byte);
  }
  return word.empty() ? "%" : word;
}

inline std::string percent_decoded(std::string_view word) {
  if (word == "%") return "";
  std::string name;
  while (!word.empty()) {
    unsigned char byte = 0;
    const bool is_escape = word.size() >= 3 && word[0] == '%' &&
                           std::from_chars(word.data() + 1, word.data() + 3, byte, 16).ptr == word.data() + 3;
    name += is_escape ? static_cast<char>(byte) : word[0];
    word.remove_prefix(is_escape ? 3 : 1);
  }
  return name;
}

}  // namespace forcelink
