#include "model/type_matrix.hpp"

#include <algorithm>
#include <set>

#include "system/arguments.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

/// Only in this order of the two types. Null if there is none.
const Ramp* find_entry(const PerPair& matrix, const std::string& a, const std::string& b) {
  const auto row = matrix.by_name.find(a);
  if (row == matrix.by_name.end()) return nullptr;
  const auto entry = row->second.find(b);
  return entry == row->second.end() ? nullptr : &entry->second;
}

std::string describe_entry(const Ramp& entry) {
  if (entry.from == entry.to) return fmt::format("{}", entry.from);
  return fmt::format("a ramp from {} at step {} to {} at step {}", entry.from, entry.first_step, entry.to,
                     entry.last_step);
}

PerPair name_rows(const std::vector<std::vector<Ramp>>& rows, const std::vector<std::string>& type_names,
                  const std::string& argument) {
  const auto check_count = [&](const std::string& place, std::size_t count, const char* what) {
    if (count == type_names.size()) return;
    throw ArgumentError(
        place, fmt::format("expected a {} for each of the system's types ({}), found {}; a matrix by name, "
                           R"(such as {{"A": {{"B": 1}}}}, needs only the pairs that meet)",
                           what, join_names(type_names), count));
  };
  check_count(argument, rows.size(), "row");
  PerPair named;
  for (std::size_t a = 0; a < rows.size(); ++a) {
    check_count(fmt::format("{}[{}]", argument, a), rows[a].size(), "number");
    for (std::size_t b = 0; b < rows.size(); ++b) named.by_name[type_names[a]][type_names[b]] = rows[a][b];
  }
  return named;
}

}  // namespace

PerPair named_matrix(const PerPair& matrix, const std::vector<std::string>& type_names,
                     const std::string& argument) {
  const bool has_rows = !matrix.rows.empty();
  if (has_rows && !matrix.by_name.empty())
    throw ArgumentError(argument, "the matrix is given both by rows and by name; give it in one way");
  PerPair named = has_rows ? name_rows(matrix.rows, type_names, argument) : matrix;
  const auto place_of = [&](const std::string& a, const std::string& b) {
    if (!has_rows) return fmt::format("{}.{}.{}", argument, a, b);
    const auto index = [&](const std::string& type) {
      return std::ranges::find(type_names, type) - type_names.begin();
    };
    return fmt::format("{}[{}][{}]", argument, index(a), index(b));
  };
  for (const auto& [a, row] : named.by_name) {
    for (const auto& [b, entry] : row) {
      check_ramp(place_of(a, b), entry);
      const Ramp* const mirror = find_entry(named, b, a);
      if (mirror == nullptr || *mirror == entry) continue;
      throw ArgumentError(
          place_of(a, b),
          fmt::format("the types {} and {} have {} here and {} at {}; the matrix must be symmetric", quote(a),
                      quote(b), describe_entry(entry), describe_entry(*mirror), place_of(b, a)));
    }
  }
  return named;
}

void require_entry(const PerPair& matrix, const std::string& a, const std::string& b,
                   const std::vector<std::string>& type_names, const std::string& argument) {
  if (find_entry(matrix, a, b) != nullptr || find_entry(matrix, b, a) != nullptr) return;
  std::set<std::string> unknown;
  for (const auto& [type, row] : matrix.by_name) {
    unknown.insert(type);
    for (const auto& entry : row) unknown.insert(entry.first);
  }
  for (const std::string& type : type_names) unknown.erase(type);
  std::string problem = fmt::format(
      "the matrix has no value for the types {0} and {1}, which meet; add one by name, as in {{{0}: {{{1}: "
      "1}}}}",
      quote(a), quote(b));
  if (!unknown.empty())
    problem += fmt::format(". It names {}, but the system's types are {}", quote(*unknown.begin()),
                           join_names(type_names));
  throw ArgumentError(argument, problem);
}

const Ramp& entry_of(const PerPair& matrix, const std::string& a, const std::string& b) {
  const Ramp* const entry = find_entry(matrix, a, b);
  return entry != nullptr ? *entry : matrix.by_name.at(b).at(a);
}

}  // namespace forcelink
