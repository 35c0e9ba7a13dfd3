// Attributes as files hold them: a vector or an orientation is one column, three or four numbers wide.
#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include <forcelink/system.hpp>

namespace forcelink {

/// One column of a file, which borrows the attributes that it is made of.
struct AttributeColumn {
  std::string name;
  std::vector<const std::vector<double>*> parts;

  /// The column's values, particle by particle.
  [[nodiscard]] std::vector<double> rows() const;
};

/// The attributes that a column stands for. None if it has an unusable name or width.
std::vector<std::string> attribute_names(const std::string& column, std::size_t width);

/// The parts of a vector stay apart if another attribute has its name.
std::vector<AttributeColumn> columns_of(const Attributes& attributes);

/// `rows` are particle by particle. Does nothing if there is an attribute of that name.
void add_column(Attributes& attributes, const std::string& column, std::size_t width,
                std::span<const double> rows);

/// Takes out each attribute whose values the engine would refuse, with the rest of its orientation, spin or
/// moments. Returns the names of their columns. `system` must have its ids.
std::vector<std::string> drop_unusable_attributes(System& system);

/// The values of some attributes of particle `i`.
template <std::size_t size>
std::array<double, size> row_of(const std::array<std::vector<double>, size>& parts, std::size_t i) {
  std::array<double, size> row{};
  for (std::size_t k = 0; k < size; ++k) row[k] = parts[k][i];
  return row;
}

}  // namespace forcelink
