#pragma once

#include <array>
#include <charconv>
#include <ostream>
#include <string>
#include <string_view>
#include <type_traits>

namespace forcelink {

/// Writes lines of fields, fast, with the fewest digits that read back exactly.
class RowWriter {
 public:
  explicit RowWriter(std::ostream& out) : out_(out) {}

  /// Adds fields to the line. Each field is a word, a number or an array of words or numbers.
  template <class... Fields> void add(const Fields&... fields) { (add_one(fields), ...); }

  /// Adds the last fields of a line, and ends it.
  template <class... Fields> void row(const Fields&... fields) {
    add(fields...);
    line_ += '\n';
    out_.write(line_.data(), static_cast<std::streamsize>(line_.size()));
    line_.clear();
  }

 private:
  template <class Field> void add_one(const Field& field) {
    if constexpr (std::is_convertible_v<Field, std::string_view>) {
      if (!line_.empty()) line_ += ' ';
      line_ += field;
    } else if constexpr (std::is_arithmetic_v<Field>) {
      std::array<char, 32> digits{};
      add_one(std::string_view(digits.data(), std::to_chars(digits.begin(), digits.end(), field).ptr));
    } else {
      for (const auto& element : field) add_one(element);
    }
  }

  std::ostream& out_;
  std::string line_;
};

}  // namespace forcelink
