#include "config/json_values.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "text/names.hpp"

namespace forcelink {

std::size_t read_choice(const JsonCursor& value, std::string_view what,
                        const std::vector<std::string>& words) {
  const std::string word = value.string();
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return found - words.begin();
  if (words.empty()) value.fail(fmt::format("unknown {} {}: there is none", what, quote(word)));
  value.fail(fmt::format("unknown {} {}; the nearest is {} (valid here: {})", what, quote(word),
                         quote(nearest_name(word, words)), join_names(words)));
}

double read_positive(const JsonCursor& value) {
  if (!(value.number() > 0)) value.fail_expected("a positive number");
  return value.number();
}

std::array<double, 3> read_vector(const JsonCursor& vector) {
  vector.expect_size(3);
  return {vector.at(0).number(), vector.at(1).number(), vector.at(2).number()};
}

std::array<std::array<double, 3>, 2> read_region(const JsonCursor& region) {
  region.allow_keys({"min", "max"});
  const auto read_corner = [&](const char* key, double unbounded) {
    std::array result{unbounded, unbounded, unbounded};
    const std::optional<JsonCursor> corner = region.find(key);
    if (!corner || corner->is_null()) return result;
    corner->expect_size(3);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (const JsonCursor bound = corner->at(axis); !bound.is_null()) result.at(axis) = bound.number();
    }
    return result;
  };
  return {read_corner("min", -HUGE_VAL), read_corner("max", HUGE_VAL)};
}

bool is_object(const JsonCursor& value) {
  return !(value.is_null() || value.is_boolean() || value.is_number() || value.is_string() ||
           value.is_array());
}

void refuse_keys(const JsonCursor& object, std::initializer_list<const char*> keys, std::string_view cause) {
  for (const char* const key : keys) {
    if (const auto value = object.find(key)) value->fail(cause);
  }
}

}  // namespace forcelink
