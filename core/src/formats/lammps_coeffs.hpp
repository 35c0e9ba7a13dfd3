// The Coeffs sections of a LAMMPS data file, as text. What their columns mean depends on a style.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <forcelink/units.hpp>

namespace forcelink {

struct CoeffsSection {
  struct Row {
    std::array<std::uint32_t, 2> types;  ///< the lower one first; the same twice, except in PairIJ Coeffs
    std::vector<std::string> fields;     ///< after the types
    std::uint64_t line_number;
  };

  std::string style;  ///< the first word of the heading's comment, or empty
  std::uint64_t line_number = 0;
  std::vector<Row> rows;  ///< one for each type or pair of types, in their order
};

struct LammpsCoeffs {
  /// Reads a file. One whose title names other units is refused.
  LammpsCoeffs(std::filesystem::path of_file, Units units);

  /// Throws an InputError of the form "file:line: cause".
  [[noreturn]] void fail_at(std::uint64_t line_number, std::string_view cause) const;

  std::filesystem::path file;
  std::vector<std::vector<std::string>> type_names;  ///< by the kinds of lammps_kinds
  std::map<std::string, CoeffsSection, std::less<>> sections;
};

/// By the kinds of lammps_kinds.
inline constexpr std::array<std::string_view, 5> coeffs_headings = {
    "Pair Coeffs", "Bond Coeffs", "Angle Coeffs", "Dihedral Coeffs", "Improper Coeffs"};
inline constexpr std::string_view pair_ij_heading = "PairIJ Coeffs";

}  // namespace forcelink
