// Names from users: whether they are fit for code, and how an error message shows them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace forcelink {

/// `name` in double quotes, with control characters escaped and anything very long cut short.
std::string quote(std::string_view name);

/// Whether `name` is made of ASCII letters, digits and underscores, and does not start with a digit.
bool is_identifier(std::string_view name);

/// The names joined by commas; a long list is cut short.
std::string join_names(const std::vector<std::string>& names);

/// The element of `valid` that takes the fewest edits to turn into `name`. `valid` must not be empty.
const std::string& nearest_name(std::string_view name, const std::vector<std::string>& valid);

}  // namespace forcelink
