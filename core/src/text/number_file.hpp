#pragma once

#include <memory>
#include <string_view>
#include <utility>

#include <forcelink/error.hpp>

#include "text/line_reader.hpp"
#include "text/names.hpp"
#include "text/word_file.hpp"

namespace forcelink {

/// A text file as one run of finite numbers, however they are cut into lines. Errors are InputErrors of the
/// form "file:line: cause".
class NumberFile {
 public:
  explicit NumberFile(std::shared_ptr<const WordFile> words) : words_(std::move(words)) {}
  explicit NumberFile(const std::filesystem::path& file, Units units = Units::lj)
      : words_(std::make_shared<WordFile>(file, units)) {}

  double next() {
    const bool at_end = next_ == words_->texts.size();
    line_ = at_end ? words_->line_count : words_->lines[next_];
    if (at_end) fail("the file ends where a number should follow");
    in_line_ = true;
    const std::string_view written = words_->texts[next_++];
    const std::optional<double> number = to_number(written);
    if (!number) fail("a finite number should stand here, not " + quote(written));
    return *number;
  }

  /// The next word on the current line, or an empty string if there is none.
  std::string_view word() { return in_line_ && line_has_more() ? words_->texts[next_++] : ""; }

  /// The rest of the line, or the whole of the next if none has been started.
  void skip_line() {
    if (!in_line_ && line_ == words_->line_count) fail("the file ends where a line should follow");
    if (!in_line_) ++line_;
    while (line_has_more()) ++next_;
    in_line_ = false;
  }

 private:
  [[nodiscard]] bool line_has_more() const {
    return next_ < words_->lines.size() && words_->lines[next_] == line_;
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(words_->name + ":" + std::to_string(line_) + ": " + cause);
  }

  std::shared_ptr<const WordFile> words_;
  std::size_t next_ = 0;
  std::uint32_t line_ = 0;
  bool in_line_ = false;
};

}  // namespace forcelink
