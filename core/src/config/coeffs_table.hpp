// The coefficients of a LAMMPS data file, as one style reads them.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/lammps_styles.hpp"
#include "formats/lammps_coeffs.hpp"

namespace forcelink {

using NamedNumbers = std::map<std::string, double, std::less<>>;

/// Names `fields` by the layout of their length, and puts them into `numbers`. `what` says whose they are.
/// Throws an InputError if there is no such layout, or one is no number.
void name_numbers(std::span<const std::string> fields, const LammpsStyle::Layouts& layouts,
                  std::string_view what, NamedNumbers& numbers);

/// A row for each type of group, or each pair of types. Its errors are InputErrors that name the file's line.
class CoeffsTable {
 public:
  /// `settings` are the numbers that are the same for all rows. `mix` fills in the pairs of unlike types.
  CoeffsTable(const LammpsCoeffs& file, const LammpsStyle& style, NamedNumbers settings, Mean mix);

  /// The heading of the section that it has read; empty if the style needs none and the file has none.
  [[nodiscard]] const std::string& heading() const { return heading_; }

  /// A number if the expression reads no column; otherwise a PerPair or a PerType.
  [[nodiscard]] Value value_of(const char* expression) const;

  /// For one type of group, or each if it is "all".
  [[nodiscard]] std::vector<double> values_for(const std::string& type, const char* expression) const;

  /// One distance if all pairs have the same.
  [[nodiscard]] Cutoff cutoff(const char* expression) const;

 private:
  struct Row {
    std::array<std::uint32_t, 2> types;
    NamedNumbers columns;
    std::uint64_t line_number;
  };

  void read_rows(const CoeffsSection& section);
  void add_unlike_pairs(Mean mix, std::uint64_t heading_line);
  [[nodiscard]] const CoeffsSection* find_section();
  [[nodiscard]] std::vector<double> by_row(const char* expression) const;
  [[nodiscard]] PerPair matrix_of(const std::vector<double>& values) const;
  [[nodiscard]] const std::vector<std::string>& type_names() const { return file_->type_names[style_->kind]; }

  const LammpsCoeffs* file_;
  const LammpsStyle* style_;
  NamedNumbers settings_;
  std::string heading_;
  std::vector<Row> rows_;
};

/// As in: pair_style lj/cut
std::string command_of(const LammpsStyle& style);

}  // namespace forcelink
