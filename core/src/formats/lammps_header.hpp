#pragma once

#include <cstdint>

#include <forcelink/system.hpp>

#include "text/line_reader.hpp"

namespace forcelink {

/// What a LAMMPS data file says before its first section. The counts are claims: allocate nothing by them.
struct LammpsHeader {
  std::uint64_t atoms = 0;
  std::uint64_t atom_types = 0;
  Box box;
};

/// Reads from the top of the file, and leaves `reader` on the first section's heading or at the end.
LammpsHeader read_lammps_header(LineReader& reader);

/// Whether the current line names a section. Unlike a header line or a row, a heading holds no number.
bool at_section_heading(const LineReader& reader);

}  // namespace forcelink
