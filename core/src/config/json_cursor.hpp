#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "config/place.hpp"

namespace forcelink {

/// A JSON value that knows its place in the file. Reading the value as the wrong type throws an InputError
/// that names that place. The cursor borrows the document.
class JsonCursor {
 public:
  JsonCursor(const nlohmann::json& value, Place place) : value_(&value), place_(std::move(place)) {}

  [[nodiscard]] const Place& place() const { return place_; }
  [[noreturn]] void fail(std::string_view cause) const { place_.fail(cause); }

  /// Fails with "expected `what`, found" and the value.
  [[noreturn]] void fail_expected(std::string_view what) const;

  /// Fails unless this is an object with no key but `keys`.
  void allow_keys(const std::vector<std::string>& keys) const;

  /// The one of `keys` that this object has. Fails if it has none or several.
  [[nodiscard]] std::string one_of_keys(const std::vector<std::string>& keys) const;

  [[nodiscard]] std::optional<JsonCursor> find(const std::string& key) const;
  [[nodiscard]] JsonCursor at(const std::string& key) const;
  [[nodiscard]] std::vector<std::string> keys() const;

  /// The length of this array.
  [[nodiscard]] std::size_t size() const;
  void expect_size(std::size_t count) const;
  [[nodiscard]] JsonCursor at(std::size_t index) const;

  /// What `read` returns for each element of this array.
  template <class Read> [[nodiscard]] auto map(const Read& read) const {
    std::vector<decltype(read(*this))> results;
    results.reserve(size());
    for (std::size_t index = 0; index < size(); ++index) results.push_back(read(at(index)));
    return results;
  }

  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_boolean() const;
  [[nodiscard]] bool is_number() const;
  /// Whether this is a number with no point or exponent.
  [[nodiscard]] bool is_integer() const;
  [[nodiscard]] bool is_string() const;
  [[nodiscard]] bool is_array() const;

  [[nodiscard]] bool boolean() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::string string() const;
  [[nodiscard]] std::int64_t integer() const;

  /// The name of a type or a set. Types are often called "1" and "2", so the quotes may be left out.
  [[nodiscard]] std::string name() const;

  /// A path that starts from `folder`, unless it is absolute.
  [[nodiscard]] std::filesystem::path path(const std::filesystem::path& folder) const;

  /// A whole number, however it is written: 1000000, 1e6 or 1000000.0.
  [[nodiscard]] std::uint64_t whole_number(std::uint64_t least = 0, std::uint64_t most = UINT64_MAX) const;

 private:
  [[nodiscard]] const nlohmann::json& object() const;

  const nlohmann::json* value_;
  Place place_;
};

}  // namespace forcelink
