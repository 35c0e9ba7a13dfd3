#include "text/line_reader.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <forcelink/error.hpp>

#include "text/compression.hpp"
#include "text/input_file.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Line ends, the longest first. Python's csv module writes the longest on Windows.
constexpr std::array<std::string_view, 4> line_ends = {"\r\r\n", "\r\n", "\n", "\r"};

/// The buffer is kept at least this full, so that it holds any line whole.
constexpr std::size_t least_unread = LineReader::max_line_bytes + line_ends[0].size();
constexpr std::size_t buffer_bytes = 2 * least_unread;

/// The comparison with ' ' comes first, as it rules out nearly every character.
bool is_blank(char c) { return c <= ' ' && (c == ' ' || (c >= '\t' && c <= '\r')); }

/// Removes the first word from `text` and returns it. It is empty if only blanks were left.
std::string_view take_word(std::string_view& text) {
  const char* const end = text.data() + text.size();
  const char* const first = std::find_if(text.data(), end, [](char c) { return !is_blank(c); });
  const char* const last = std::find_if(first, end, [](char c) { return is_blank(c); });
  text = {last, end};
  return {first, last};
}

template <class T> std::optional<T> parse(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);  // from_chars takes only '-'
  T value{};
  const char* const end = text.data() + text.size();
  const std::from_chars_result result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc{} || result.ptr != end) return std::nullopt;
  return value;
}

std::optional<double> parse_fortran(std::string_view text) {
  const std::size_t letter = text.find_first_of("dD");
  if (letter == std::string_view::npos) return std::nullopt;
  std::string with_e(text);
  with_e[letter] = 'e';
  const std::optional<double> value = parse<double>(with_e);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

}  // namespace

std::optional<std::int64_t> to_integer(std::string_view text) { return parse<std::int64_t>(text); }

std::optional<double> to_number(std::string_view text) {
  if (const std::optional<double> value = parse<double>(text))
    return std::isfinite(*value) ? value : std::nullopt;
  return parse_fortran(text);
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find_first_of(separators));
    if (!part.empty()) parts.push_back(part);
    text.remove_prefix(std::min(part.size() + 1, text.size()));
  }
  return parts;
}

LineReader::LineReader(const std::filesystem::path& file, std::uint64_t max_bytes)
    : file_name_(file.string()),
      stream_(open_input(file)),
      max_bytes_(max_bytes),
      buffer_(std::make_unique_for_overwrite<char[]>(buffer_bytes)),
      unread_(buffer_.get(), 0) {
  std::error_code has_no_size;  // a pipe has no size
  if (const auto size = std::filesystem::file_size(file, has_no_size); !has_no_size) check_size(size);
  refill();
  const std::string_view start = unread_.substr(0, 2);
  if (const auto compression = compression_of(unread_)) fail_at(1, *compression);
  if (start == "\xFF\xFE" || start == "\xFE\xFF") fail_at(1, "the file is in UTF-16; save it as UTF-8");
  if (start.find('\0') != std::string_view::npos)
    fail_at(1, "the file is in UTF-16, or is not text; save it as UTF-8");
  if (unread_.starts_with(byte_order_mark)) unread_.remove_prefix(byte_order_mark.size());
}

void LineReader::check_size(std::uint64_t bytes) const {
  if (bytes > max_bytes_) fail_file(fmt::format("the file is larger than the limit of {} bytes", max_bytes_));
}

void LineReader::refill() {
  std::memmove(buffer_.get(), unread_.data(), unread_.size());
  stream_.read(&buffer_[unread_.size()], static_cast<std::streamsize>(buffer_bytes - unread_.size()));
  if (stream_.bad()) fail("cannot read past this line");
  const auto bytes = static_cast<std::size_t>(stream_.gcount());
  unread_ = {buffer_.get(), unread_.size() + bytes};
  bytes_read_ += bytes;
  check_size(bytes_read_);
}

std::string_view LineReader::peek_line() {
  if (unread_.size() < least_unread && !stream_.eof()) refill();
  // Two searches for one byte each are far quicker than one search for either byte. The likelier line end is
  // searched for first, which bounds the second search.
  std::string_view line = unread_.substr(0, unread_.find(last_line_end_));
  line = line.substr(0, line.find(last_line_end_ == '\n' ? '\r' : '\n'));
  if (line.size() > max_line_bytes)
    fail_at(line_number_ + 1, fmt::format("the line is longer than the limit of {} bytes", max_line_bytes));
  return line;
}

bool LineReader::next_line() {
  set_line(peek_line());
  at_end_ = unread_.empty();
  if (at_end_) return false;
  ++line_number_;
  unread_.remove_prefix(line_.size());
  const auto end = std::ranges::find_if(line_ends, [&](auto text) { return unread_.starts_with(text); });
  line_is_ended_ = end != line_ends.end();
  if (line_is_ended_) {
    unread_.remove_prefix(end->size());
    last_line_end_ = end->back();
  }
  return true;
}

bool LineReader::next_row() {
  while (next_line()) {
    if (!fields_.empty()) return true;
  }
  return false;
}

void LineReader::set_line(std::string_view line) {
  line_ = line;
  std::size_t hash = line.find('#');
  while (allows_hash_in_words_ && hash != std::string_view::npos && hash > 0 && !is_blank(line[hash - 1]))
    hash = line.find('#', hash + 1);
  comment_ = hash == std::string_view::npos ? std::string_view{} : line.substr(hash + 1);
  line = line.substr(0, hash);
  fields_.clear();
  for (auto word = take_word(line); !word.empty(); word = take_word(line)) fields_.push_back(word);
}

std::string LineReader::words(std::size_t first) const {
  return fmt::format("{}", fmt::join(fields().subspan(std::min(first, fields_.size())), " "));
}

std::string_view LineReader::first_comment_word() const {
  std::string_view rest = comment_;
  return take_word(rest);
}

void LineReader::expect_fields(std::size_t count, std::string_view columns) const {
  if (fields_.size() == count) return;
  const bool cut_short = fields_.size() < count && !line_is_ended_;
  fail(fmt::format("expected {} columns ({}), found {}{}", count, columns, fields_.size(),
                   cut_short ? "; the file ends in the middle of this line, so it may be truncated" : ""));
}

double LineReader::number(std::size_t field, std::string_view what) const {
  const std::optional<double> value = to_number(fields_.at(field));
  if (!value) fail(fmt::format("{} must be a finite number, not {}", what, quote(fields_[field])));
  return *value;
}

std::int64_t LineReader::integer(std::size_t field, std::string_view what) const {
  const std::optional<std::int64_t> value = to_integer(fields_.at(field));
  if (!value) fail(fmt::format("{} must be a 64-bit integer, not {}", what, quote(fields_[field])));
  return *value;
}

std::int32_t LineReader::small_integer(std::size_t field, std::string_view what) const {
  const std::optional<std::int32_t> value = parse<std::int32_t>(fields_.at(field));
  if (!value) fail(fmt::format("{} must be a 32-bit integer, not {}", what, quote(fields_[field])));
  return *value;
}

void LineReader::fail_at(std::uint64_t line_number, std::string_view cause) const {
  throw InputError(fmt::format("{}:{}: {}", file_name_, line_number, cause));
}

void LineReader::fail_file(std::string_view cause) const {
  throw InputError(fmt::format("{}: {}", file_name_, cause));
}

}  // namespace forcelink
