#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace forcelink {

/// The value of `text`, if all of it is a decimal integer that fits.
std::optional<std::int64_t> to_integer(std::string_view text);

/// The value of `text`, if all of it is a finite number. The exponent may be Fortran's: 1.5D-3.
std::optional<double> to_number(std::string_view text);

/// The parts of `text` between any of the `separators`, without empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separators);

/// Walks a text file as lines of fields, which spaces or tabs separate. `#` starts a comment. A line ends
/// with LF, CRLF or CR, and a byte order mark is passed over.
///
/// The views that it hands out last until it moves to another line. Its errors are InputErrors of the form
/// "file:line: cause".
class LineReader {
 public:
  static constexpr std::size_t max_line_bytes = 1 << 20;

  explicit LineReader(const std::filesystem::path& file,
                      std::uint64_t max_bytes = std::numeric_limits<std::uint64_t>::max());

  /// From the next line on, only a `#` at the start of a word starts a comment.
  void allow_hash_in_words() { allows_hash_in_words_ = true; }

  /// The line that next_line() would move to. Like a move, it ends the life of earlier views.
  [[nodiscard]] std::string_view peek_line();

  /// Moves to the next line, blank or not. False at the end of the file.
  bool next_line();

  /// Moves to the next line that has a field. False at the end of the file.
  bool next_row();

  [[nodiscard]] bool at_end() const { return at_end_; }
  [[nodiscard]] bool line_is_ended() const { return line_is_ended_; }
  [[nodiscard]] std::uint64_t line_number() const { return line_number_; }
  [[nodiscard]] std::span<const std::string_view> fields() const { return fields_; }

  /// The whole line, with any comment.
  [[nodiscard]] std::string_view line() const { return line_; }

  /// The fields from `first` on, with one space between them.
  [[nodiscard]] std::string words(std::size_t first = 0) const;

  /// The first word after `#`; empty if there is none.
  [[nodiscard]] std::string_view first_comment_word() const;

  /// Fails unless the line has `count` fields. `columns` names them for the message.
  void expect_fields(std::size_t count, std::string_view columns) const;

  /// A field as a finite number. `what` names it for the message.
  [[nodiscard]] double number(std::size_t field, std::string_view what) const;
  [[nodiscard]] std::int64_t integer(std::size_t field, std::string_view what) const;
  [[nodiscard]] std::int32_t small_integer(std::size_t field, std::string_view what) const;

  [[noreturn]] void fail(std::string_view cause) const { fail_at(line_number_, cause); }
  [[noreturn]] void fail_at(std::uint64_t line_number, std::string_view cause) const;
  [[noreturn]] void fail_file(std::string_view cause) const;

 private:
  void refill();
  void check_size(std::uint64_t bytes) const;
  void set_line(std::string_view line);

  std::string file_name_;
  std::ifstream stream_;
  std::uint64_t max_bytes_;
  std::uint64_t bytes_read_ = 0;
  std::unique_ptr<char[]> buffer_;
  std::string_view unread_;  ///< of the buffer
  std::vector<std::string_view> fields_;
  std::string_view line_;
  std::string_view comment_;
  std::uint64_t line_number_ = 0;
  bool at_end_ = false;
  bool line_is_ended_ = true;
  char last_line_end_ = '\n';
  bool allows_hash_in_words_ = false;
};

}  // namespace forcelink
