#include "config/json_file.hpp"

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <forcelink/error.hpp>

#include "config/place.hpp"
#include "text/input_file.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Json = nlohmann::json;

/// A SAX pass that builds nothing and throws at the first fault. The JSON library's own parser keeps the last
/// of two equal keys, and its callback interface takes quadratic time on an array of objects.
class Checker final : public Json::json_sax_t {
 public:
  Checker(std::string file, std::string_view text) : file_(std::move(file)), text_(text) {}

  bool null() override { return end_value(); }
  bool boolean(bool /*value*/) override { return end_value(); }
  bool number_integer(number_integer_t /*value*/) override { return end_value(); }
  bool number_unsigned(number_unsigned_t /*value*/) override { return end_value(); }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return end_value(); }
  bool string(string_t& /*value*/) override { return end_value(); }
  bool binary(binary_t& /*value*/) override { return end_value(); }
  bool start_object(std::size_t /*size*/) override { return open(); }
  bool start_array(std::size_t /*size*/) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    Level& level = levels_.back();
    if (!level.keys.insert(name).second) innermost_place().fail(fmt::format("duplicate key {}", quote(name)));
    level.key = name;
    return true;
  }

  bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                   const Json::exception& error) override {
    constexpr std::size_t longest_cause = 300;  // it quotes the last token, which may be most of the file
    const auto line = 1 + std::ranges::count(text_.substr(0, bytes_read - 1), '\n');
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(' ') + 1);  // the exception's id
    throw InputError(fmt::format("{}:{}: {}", file_, line, cause.substr(0, longest_cause)));
  }

 private:
  /// An object or array that is still being parsed. An array has no keys.
  struct Level {
    std::set<std::string> keys;
    std::string key;
    std::size_t index = 0;
  };

  bool open() {
    if (levels_.size() == max_json_depth) {
      Place(file_).fail(fmt::format("brackets nest deeper than the limit of {} levels", max_json_depth));
    }
    levels_.emplace_back();
    return true;
  }

  bool close() {
    levels_.pop_back();
    return end_value();
  }

  bool end_value() {
    if (!levels_.empty()) ++levels_.back().index;
    return true;
  }

  [[nodiscard]] Place innermost_place() const {
    Place place(file_);
    for (std::size_t depth = 0; depth + 1 < levels_.size(); ++depth) {
      const Level& level = levels_[depth];
      place = level.keys.empty() ? place.element(level.index) : place.member(level.key);
    }
    return place;
  }

  std::string file_;
  std::string_view text_;
  std::vector<Level> levels_;
};

}  // namespace

std::string read_json_text(const std::filesystem::path& file) {
  std::ifstream stream = open_input(file);
  std::string text;
  for (char byte = 0; stream.get(byte);) {
    if (text.size() == max_json_bytes) {
      Place(file.string())
          .fail(fmt::format("the file is larger than the limit of {} MiB", max_json_bytes >> 20));
    }
    text += byte;
  }
  return text;
}

Json parse_json(std::string_view text, const std::string& name) {
  if (text.size() > max_json_bytes) {
    Place(name).fail(fmt::format("the text is larger than the limit of {} MiB", max_json_bytes >> 20));
  }
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    Place(name).fail("the file is in UTF-16; save it as UTF-8");
  Checker checker(name, text);
  Json::sax_parse(text, &checker, Json::input_format_t::json, /*strict=*/true, /*ignore_comments=*/true);
  return Json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

}  // namespace forcelink
