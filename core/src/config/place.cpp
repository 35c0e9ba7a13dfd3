#include "config/place.hpp"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "text/names.hpp"

namespace forcelink {

Place Place::member(std::string_view key) const {
  constexpr std::size_t longest_bare_key = 40;
  const bool bare =
      !key.empty() && key.size() <= longest_bare_key &&
      std::ranges::all_of(key, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
  return {before_key() + (bare ? std::string(key) : quote(key)), false};
}

Place Place::element(std::size_t index) const {
  return {fmt::format("{}{}[{}]", text_, is_top_ ? ": " : "", index), false};
}

void Place::fail(std::string_view cause) const { throw InputError(fmt::format("{}: {}", text_, cause)); }

}  // namespace forcelink
