#include "config/json_values.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "text/names.hpp"

namespace forcelink {

std::size_t read_choice(const JsonCursor& value, std::string_view what,
                        const std::vector<std::string>& words) {
  const std::string word = value.string();
  const auto found = std::ranges::find(words, word);
  if (found != words.end()) return found - words.begin();
  value.fail(fmt::format("unknown {} {}; the nearest is {} (valid here: {})", what, quote(word),
                         quote(nearest_name(word, words)), join_names(words)));
}

double read_positive(const JsonCursor& value) {
  if (!(value.number() > 0)) value.fail_expected("a positive number");
  return value.number();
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
