#include "definitions.hpp"

#include <charconv>
#include <cmath>
#include <optional>

#include <fmt/format.h>

#include <forcelink/error.hpp>

namespace forcelink::cli {
namespace {

using Constant = Constants::mapped_type;

template <class Number> std::optional<Constant> parse_number(std::string_view text) {
  Number number{};
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, number);
  if (result.ec != std::errc{} || result.ptr != end || !std::isfinite(number)) return std::nullopt;
  return number;
}

std::optional<Constant> parse_value(std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  if (text.find_first_of(".eE") == std::string_view::npos) return parse_number<std::int64_t>(text);
  return parse_number<double>(text);
}

}  // namespace

Constants parse_definitions(const std::vector<std::string>& definitions) {
  Constants constants;
  for (const std::string& definition : definitions) {
    const std::size_t equals = definition.find('=');
    const std::optional<Constant> value =
        equals == std::string::npos ? std::nullopt : parse_value(definition.substr(equals + 1));
    if (!value) {
      throw ArgumentError(
          "-D", fmt::format("expected NAME=VALUE with a number, true or false, found {:?}", definition));
    }
    const std::string name = definition.substr(0, equals);
    if (!constants.emplace(name, *value).second)
      throw ArgumentError("-D", fmt::format("{:?} is given twice", name));
  }
  return constants;
}

}  // namespace forcelink::cli
