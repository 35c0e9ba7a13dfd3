#include "config/matrix_config.hpp"

#include <algorithm>

#include "config/json_values.hpp"
#include "config/ramp_config.hpp"

namespace forcelink {

std::optional<PerPair> read_matrix(const JsonCursor& value) {
  if (value.is_array() && value.size() > 0 && value.at(0).is_array())
    return PerPair{.rows = value.map([](const JsonCursor& row) { return row.map(read_ramp); })};
  if (!is_object(value)) return {};
  const std::vector<std::string> types = value.keys();
  if (std::ranges::none_of(types, [&](const std::string& type) { return is_object(value.at(type)); }))
    return {};
  PerPair matrix;
  for (const std::string& a : types) {
    const JsonCursor row = value.at(a);
    if (!is_object(row)) row.fail_expected(R"(a row of a matrix, such as {"A": 1, "B": 2})");
    for (const std::string& b : row.keys()) matrix.by_name[a][b] = read_ramp(row.at(b));
  }
  return matrix;
}

}  // namespace forcelink
