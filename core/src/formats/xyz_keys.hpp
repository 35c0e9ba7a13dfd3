#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "text/line_reader.hpp"

namespace forcelink {

/// The key=value pairs on the second line of an XYZ frame. Any other text there is passed over.
class XyzKeys {
 public:
  /// `reader` is on that line, and must stay there while the object is used.
  explicit XyzKeys(const LineReader& reader);

  /// The value, without its quotes. Fails if the key is there twice.
  [[nodiscard]] std::optional<std::string_view> find(std::string_view key) const;

  /// Like find(), but falls back on the key in any other letter case.
  [[nodiscard]] std::optional<std::string_view> find_in_any_case(std::string_view key) const;

 private:
  const LineReader& reader_;
  std::vector<std::pair<std::string_view, std::string_view>> pairs_;
};

}  // namespace forcelink
