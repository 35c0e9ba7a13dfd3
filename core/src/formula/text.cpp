#include "formula/text.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <forcelink/error.hpp>

namespace forcelink::formula {

void Text::fail(std::string_view place, const std::string& cause) const {
  constexpr std::size_t reach = 40;
  const auto offset = static_cast<std::size_t>(place.data() - characters.data());
  const std::size_t first = offset - std::min(offset, reach);
  std::string excerpt(characters.substr(first, 2 * reach));
  for (char& c : excerpt) {  // one column for each byte, and nothing that a terminal would act on
    if (c < ' ' || c > '~') c = c >= '\t' && c <= '\r' ? ' ' : '?';
  }
  const std::string_view before = first > 0 ? "..." : "";
  const std::string_view after = first + excerpt.size() < characters.size() ? "..." : "";
  throw ArgumentError(argument, fmt::format("column {}: {}\n  {}{}{}\n  {:>{}}", offset + 1, cause, before,
                                            excerpt, after, '^', before.size() + offset - first + 1));
}

}  // namespace forcelink::formula
