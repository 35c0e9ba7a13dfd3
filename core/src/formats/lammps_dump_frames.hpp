// Finds the frames of a LAMMPS dump, and reads their headers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/read_request.hpp"
#include "text/line_reader.hpp"

namespace forcelink {

struct DumpHeader {
  std::uint64_t count = 0;
  Box box{};
  std::vector<std::string> columns;
};

/// Moves from the top of the file to the line "ITEM: ATOMS" of the chosen frame.
DumpHeader enter_dump_frame(LineReader& reader, const ReadRequest& request);

/// Moves to the row of a particle, with `done` of the frame's `count` behind it.
void next_dump_row(LineReader& reader, std::uint64_t done, std::uint64_t count);

/// Moves from the last row of a frame to the first line of the next. False if there is none.
bool next_dump_frame(LineReader& reader, std::uint64_t count);

}  // namespace forcelink
