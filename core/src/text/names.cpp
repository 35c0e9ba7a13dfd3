#include "text/names.hpp"

#include <algorithm>
#include <cctype>
#include <numeric>
#include <span>

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace forcelink {
namespace {

constexpr std::size_t longest_name_shown = 80;
constexpr std::size_t most_names_shown = 30;

std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](unsigned char c) { return std::tolower(c); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t k = 0; k < b.size(); ++k) {
      const std::size_t replace = diagonal + (lower(letter) == lower(b[k]) ? 0 : 1);
      diagonal = row[k + 1];
      row[k + 1] = std::min({replace, diagonal + 1, row[k] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string quote(std::string_view name) {
  return fmt::format("{:?}{}", name.substr(0, longest_name_shown),
                     name.size() > longest_name_shown ? "..." : "");
}

bool is_identifier(std::string_view name) {
  constexpr std::string_view allowed = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
  return !name.empty() && name[0] > '9' && name.find_first_not_of(allowed) == std::string_view::npos;
}

std::string join_names(const std::vector<std::string>& names) {
  const std::span shown(names.data(), std::min(names.size(), most_names_shown));
  return fmt::format("{}{}", fmt::join(shown, ", "), shown.size() < names.size() ? ", ..." : "");
}

const std::string& nearest_name(std::string_view name, const std::vector<std::string>& valid) {
  name = name.substr(0, longest_name_shown);
  return *std::ranges::min_element(valid, {},
                                   [&](const std::string& other) { return edit_distance(name, other); });
}

}  // namespace forcelink
