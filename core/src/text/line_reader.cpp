#include "text/line_reader.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <forcelink/error.hpp>

#include "text/input_file.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

/// Removes the first word from `text` and returns it. It is empty if only blanks were left.
std::string_view take_word(std::string_view& text) {
  const auto is_blank = [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); };
  const char* const end = text.data() + text.size();
  const char* const first = std::find_if_not(text.data(), end, is_blank);
  const char* const last = std::find_if(first, end, is_blank);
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

}  // namespace

std::optional<std::int64_t> to_integer(std::string_view text) { return parse<std::int64_t>(text); }

std::optional<double> to_number(std::string_view text) {
  const std::optional<double> value = parse<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

LineReader::LineReader(const std::filesystem::path& file)
    : file_name_(file.string()), stream_(open_input(file)), buffer_(max_line_bytes + 1) {}

bool LineReader::next_line() {
  stream_.getline(buffer_.data(), static_cast<std::streamsize>(buffer_.size()));
  if (stream_.bad()) fail("cannot read past this line");
  const auto bytes = static_cast<std::size_t>(stream_.gcount());
  at_end_ = bytes == 0;
  if (at_end_) {
    split({});
    return false;
  }
  ++line_number_;
  if (stream_.fail()) fail(fmt::format("the line is longer than the limit of {} bytes", max_line_bytes));
  std::string_view line(buffer_.data(), stream_.eof() ? bytes : bytes - 1);
  if (line_number_ == 1) {
    if (line.starts_with("\x1F\x8B")) fail("the file is compressed; unpack it with gunzip");
    if (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF"))
      fail("the file is in UTF-16; save it as UTF-8");
    if (line.starts_with(byte_order_mark)) line.remove_prefix(byte_order_mark.size());
  }
  split(line);
  return true;
}

bool LineReader::next_row() {
  while (next_line()) {
    if (!fields_.empty()) return true;
  }
  return false;
}

void LineReader::split(std::string_view line) {
  line_ = line;
  const std::size_t hash = line.find('#');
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
  const bool cut_short = fields_.size() < count && stream_.eof();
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

}  // namespace forcelink
