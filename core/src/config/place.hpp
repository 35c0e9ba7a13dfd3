#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include <forcelink/error.hpp>

namespace forcelink {

/// Where a value is in a config, as messages give it: `melt.json: interactions[2].params`.
class Place {
 public:
  /// The place of the file's top-level value.
  explicit Place(std::string file) : text_(std::move(file)) {}

  [[nodiscard]] Place member(std::string_view key) const;
  [[nodiscard]] Place element(std::size_t index) const;

  /// Throws an InputError about the value here.
  [[noreturn]] void fail(std::string_view cause) const;

  /// Returns `action()`, and puts this place into any InputError from it. The argument that an ArgumentError
  /// names is taken as a key of the object here.
  template <class Action> auto blame(const Action& action) const {  // NOLINT(modernize-use-nodiscard)
    try {
      return action();
    } catch (const ArgumentError& error) {
      throw InputError(before_key() + error.what());
    } catch (const InputError& error) {
      fail(error.what());
    }
  }

 private:
  Place(std::string text, bool is_top) : text_(std::move(text)), is_top_(is_top) {}

  [[nodiscard]] std::string before_key() const { return text_ + (is_top_ ? ": " : "."); }

  std::string text_;
  bool is_top_ = true;
};

}  // namespace forcelink
