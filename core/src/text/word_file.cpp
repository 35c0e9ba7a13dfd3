#include "text/word_file.hpp"

#include <charconv>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "text/force_file.hpp"

namespace forcelink {
namespace {

constexpr std::size_t max_words = 100'000'000;

/// Parses a number as LAMMPS does with strtod: "inf" and "nan" are numbers, 1e-400 is 0, and 1e400 is
/// infinite.
std::optional<double> to_any_number(std::string_view word) {
  if (const std::optional<double> finite = to_number(word)) return finite;
  if (word.starts_with('+')) word.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error == std::errc::invalid_argument || end != word.data() + word.size()) return std::nullopt;
  if (error == std::errc{}) return value;
  const double magnitude = word.find('-', 1) != std::string_view::npos ? 0 : INFINITY;
  return word.starts_with('-') ? -magnitude : magnitude;
}

}  // namespace

WordFile::WordFile(const std::filesystem::path& file, Units units) : name(file.string()) {
  LineReader reader = open_force_file(file, units);
  units_tag = forcelink::units_tag(reader.peek_line());
  std::vector<std::size_t> starts;
  while (reader.next_row()) {
    for (const std::string_view word : reader.fields()) {
      const std::optional<double> number = to_any_number(word);
      starts.push_back(characters_.size());
      characters_.append(word).push_back('\0');
      lines.push_back(static_cast<std::uint32_t>(reader.line_number()));
      is_number.push_back(number ? 1 : 0);
      numbers.push_back(number.value_or(std::numeric_limits<double>::quiet_NaN()));
    }
    if (starts.size() > max_words)
      reader.fail(fmt::format("the file has more than the limit of {} words", max_words));
  }
  line_count = static_cast<std::uint32_t>(reader.line_number());
  texts.reserve(starts.size());
  for (const std::size_t start : starts) texts.push_back(&characters_[start]);
}

}  // namespace forcelink
