#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include <forcelink/system.hpp>

#include "text/line_reader.hpp"

namespace forcelink {

/// What a data file calls one kind of thing that has types.
struct LammpsKind {
  std::string_view name;    ///< in "3 bond types"
  std::string_view plural;  ///< in "90 bonds"
  std::string_view section;
  std::string_view label_section;
};

/// The atoms, and then the groups in the order of for_each_group_kind().
inline constexpr std::array<LammpsKind, 5> lammps_kinds = {{
    {"atom", "atoms", "Atoms", "Atom Type Labels"},
    {"bond", "bonds", "Bonds", "Bond Type Labels"},
    {"angle", "angles", "Angles", "Angle Type Labels"},
    {"dihedral", "dihedrals", "Dihedrals", "Dihedral Type Labels"},
    {"improper", "impropers", "Impropers", "Improper Type Labels"},
}};

/// The format has no place for the dimensions or the non-periodic edges, so we write them in the title.
inline constexpr std::string_view own_lammps_title = "LAMMPS data file from forcelink,";

/// What a LAMMPS data file says before its first section. The counts are unchecked, so they must not size an
/// allocation.
struct LammpsHeader {
  std::array<std::uint64_t, lammps_kinds.size()> counts{};
  std::array<std::uint64_t, lammps_kinds.size()> type_counts{};
  Box box = Box::rectangular({1, 1, 1}, {0, 0, -0.5});
  bool has_depth = false;  ///< whether it gives the third edge, which a flat system may leave out
  std::string units;       ///< as the title names them, or empty
};

/// Reads from the top of the file, and leaves `reader` on the first section's heading or at the end.
LammpsHeader read_lammps_header(LineReader& reader);

bool starts_like_a_number(std::string_view field);

/// Whether the current line names a section. Unlike a header line or a row, a heading holds no number.
bool at_section_heading(const LineReader& reader);

/// Moves to the next row. False at the next section's heading, or at the end.
bool next_row_of_section(LineReader& reader);

/// LAMMPS skips the line after a heading, so some files name the columns there. A row there is still read.
void skip_captions(LineReader& reader);

}  // namespace forcelink
