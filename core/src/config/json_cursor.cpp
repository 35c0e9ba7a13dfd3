#include "config/json_cursor.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "builder/files.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

std::string describe(const nlohmann::json& value) {
  if (value.is_object()) return "an object";
  if (value.is_array()) return fmt::format("an array of {}", value.size());
  if (value.is_string()) return "the string " + quote(value.get_ref<const std::string&>());
  return value.dump();
}

std::optional<std::uint64_t> to_whole_number(const nlohmann::json& value) {
  if (value.is_number_unsigned()) return value.get<std::uint64_t>();
  if (!value.is_number()) return std::nullopt;
  const auto number = value.get<double>();
  if (number < 0 || number >= 0x1p64 || number != std::floor(number)) return std::nullopt;
  return static_cast<std::uint64_t>(number);
}

}  // namespace

void JsonCursor::fail_expected(std::string_view what) const {
  fail(fmt::format("expected {}, found {}", what, describe(*value_)));
}

const nlohmann::json& JsonCursor::object() const {
  if (!value_->is_object()) fail_expected("an object");
  return *value_;
}

void JsonCursor::allow_keys(const std::vector<std::string>& keys) const {
  for (const auto& member : object().items()) {
    if (std::ranges::count(keys, member.key()) > 0) continue;
    fail(fmt::format("unknown key {}; the nearest is {} (valid here: {})", quote(member.key()),
                     quote(nearest_name(member.key(), keys)), join_names(keys)));
  }
}

std::string JsonCursor::one_of_keys(const std::vector<std::string>& keys) const {
  std::vector<std::string> found;
  std::ranges::copy_if(keys, std::back_inserter(found),
                       [&](const auto& key) { return object().contains(key); });
  if (found.size() != 1) {
    fail(fmt::format("expected exactly one of the keys {}; found {}", join_names(keys),
                     found.empty() ? "none" : join_names(found)));
  }
  return found.front();
}

std::optional<JsonCursor> JsonCursor::find(const std::string& key) const {
  if (!object().contains(key)) return std::nullopt;
  return at(key);
}

JsonCursor JsonCursor::at(const std::string& key) const {
  if (!object().contains(key)) fail(fmt::format("the key {} is missing", quote(key)));
  return {value_->at(key), place_.member(key)};
}

std::vector<std::string> JsonCursor::keys() const {
  std::vector<std::string> result;
  for (const auto& member : object().items()) result.push_back(member.key());
  return result;
}

std::size_t JsonCursor::size() const {
  if (!value_->is_array()) fail_expected("an array");
  return value_->size();
}

void JsonCursor::expect_size(std::size_t count) const {
  if (!value_->is_array() || value_->size() != count) fail_expected(fmt::format("an array of {}", count));
}

JsonCursor JsonCursor::at(std::size_t index) const { return {value_->at(index), place_.element(index)}; }

bool JsonCursor::is_null() const { return value_->is_null(); }
bool JsonCursor::is_boolean() const { return value_->is_boolean(); }
bool JsonCursor::is_number() const { return value_->is_number(); }
bool JsonCursor::is_integer() const { return value_->is_number_integer(); }
bool JsonCursor::is_string() const { return value_->is_string(); }
bool JsonCursor::is_array() const { return value_->is_array(); }

bool JsonCursor::boolean() const {
  if (!is_boolean()) fail_expected("true or false");
  return value_->get<bool>();
}

double JsonCursor::number() const {
  if (!is_number()) fail_expected("a number");
  return value_->get<double>();
}

std::string JsonCursor::string() const {
  if (!value_->is_string()) fail_expected("a string");
  return value_->get<std::string>();
}

std::int64_t JsonCursor::integer() const {
  if (!is_integer() || (value_->is_number_unsigned() && value_->get<std::uint64_t>() > INT64_MAX)) {
    fail_expected("a signed 64-bit integer");
  }
  return value_->get<std::int64_t>();
}

std::string JsonCursor::name() const { return is_number() ? std::to_string(whole_number()) : string(); }

std::filesystem::path JsonCursor::path(const std::filesystem::path& folder) const {
  const std::string text = string();
  if (text.empty() || text.find('\0') != std::string::npos) fail_expected("a path");
  return folder / builder::utf8_path(text);
}

std::uint64_t JsonCursor::whole_number(std::uint64_t least, std::uint64_t most) const {
  const std::optional<std::uint64_t> whole = to_whole_number(*value_);
  if (whole && *whole >= least && *whole <= most) return *whole;
  const bool too_large = is_number() && number() >= static_cast<double>(most);
  fail_expected(too_large ? fmt::format("a whole number of at most {}", most)
                          : fmt::format("a whole number of {} or more", least));
}

}  // namespace forcelink
