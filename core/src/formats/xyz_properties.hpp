#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "text/line_reader.hpp"

namespace forcelink {

/// The value of an XYZ frame's key Properties: a name, a type and a width for each run of columns.
class XyzProperties {
 public:
  struct Property {
    std::string name;
    std::size_t first;  ///< column
    std::size_t width;
    char type;  ///< R for real, I for integer, S for text and L for logical

    [[nodiscard]] bool is_numeric() const { return type == 'R' || type == 'I'; }
  };

  /// `reader` is on the line of keys, and must stay there while the object is used.
  XyzProperties(const LineReader& reader, std::string_view text);

  [[nodiscard]] std::size_t columns() const { return columns_; }

  /// The property of this name, in any letter case, or null. Fails if there are two.
  [[nodiscard]] const Property* find(std::string_view name) const;

  /// The first column of the first of `names` that is there, which is then no longer among the rest(). Fails
  /// if it has another width.
  std::optional<std::size_t> take(std::initializer_list<std::string_view> names, std::size_t width);

  /// Like take(), but leaves a property of another width untaken and does not fail.
  std::optional<std::size_t> take_if_it_fits(std::string_view name, std::size_t width);

  /// The properties that have not been taken.
  [[nodiscard]] const std::vector<Property>& rest() const { return properties_; }

 private:
  const LineReader& reader_;
  std::vector<Property> properties_;
  std::size_t columns_ = 0;
};

}  // namespace forcelink
