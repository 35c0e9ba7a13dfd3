#pragma once

#include <algorithm>

#include "text/line_reader.hpp"
#include "text/names.hpp"

namespace forcelink {

/// A text file as one run of numbers, however they are cut into lines. Its errors are those of LineReader.
class NumberFile {
 public:
  explicit NumberFile(const std::filesystem::path& file) : reader_(file) {}

  /// Also takes Fortran's 1.5D-3.
  double next() {
    if (!in_line_ || field_ == reader_.fields().size()) {
      if (!reader_.next_row()) reader_.fail("the file ends where a number should follow");
      field_ = 0;
      in_line_ = true;
    }
    const std::string_view written = reader_.fields()[field_++];
    std::string text(written);
    std::ranges::replace_if(
        text, [](char c) { return c == 'd' || c == 'D'; }, 'e');
    const std::optional<double> number = to_number(text);
    if (!number) reader_.fail("a finite number should stand here, not " + quote(written));
    return *number;
  }

  /// The rest of the line, or the whole of the next if none has been started.
  void skip_line() {
    if (!in_line_ && !reader_.next_line()) reader_.fail("the file ends where a line should follow");
    in_line_ = false;
  }

 private:
  LineReader reader_;
  std::size_t field_ = 0;
  bool in_line_ = false;
};

}  // namespace forcelink
