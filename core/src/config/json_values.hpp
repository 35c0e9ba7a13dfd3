// Readers of JSON values that several sections of a config share.
#pragma once

#include <array>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "config/json_cursor.hpp"

namespace forcelink {

/// The index in `words` of the string at `value`. `what` names such a word in the error, as in "integrator".
std::size_t read_choice(const JsonCursor& value, std::string_view what,
                        const std::vector<std::string>& words);

double read_positive(const JsonCursor& value);

std::array<double, 3> read_vector(const JsonCursor& vector);

/// Its "min" and "max". What is left out, or null, has no bound.
std::array<std::array<double, 3>, 2> read_region(const JsonCursor& region);

bool is_object(const JsonCursor& value);

/// Fails with `cause` at the first of `keys` that `object` has.
void refuse_keys(const JsonCursor& object, std::initializer_list<const char*> keys, std::string_view cause);

}  // namespace forcelink
