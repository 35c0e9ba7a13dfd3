// The text of one formula, for errors that point into it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace forcelink::formula {

inline constexpr std::size_t max_length = 16384;
inline constexpr int max_nesting = 200;

struct Text {
  std::string argument;  ///< "energy_formula" or "force_formula"
  std::string_view characters;

  /// Throws an ArgumentError that points at `place`, which is a part of `characters`.
  [[noreturn]] void fail(std::string_view place, const std::string& cause) const;
};

}  // namespace forcelink::formula
