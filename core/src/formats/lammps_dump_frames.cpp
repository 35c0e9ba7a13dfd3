#include "formats/lammps_dump_frames.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "text/names.hpp"

namespace forcelink {
namespace {

void next_header_row(LineReader& reader) {
  if (!reader.next_row()) reader.fail("the file ends in the header of a frame");
}

Box read_bounds(LineReader& reader) {
  const auto heading = reader.fields().subspan(3);
  const bool has_edges = std::ranges::count(heading, "abc") > 0;
  const bool has_tilts = std::ranges::count(heading, "xy") > 0;
  const auto boundaries = heading.subspan(std::min<std::size_t>(heading.size(), has_edges   ? 2
                                                                                : has_tilts ? 3
                                                                                            : 0));
  if (!boundaries.empty() && boundaries.size() != 3)
    reader.fail("expected three boundaries, such as pp pp ff");
  Box box{};
  for (std::size_t k = 0; k < 3; ++k) box.periodic[k] = boundaries.empty() || boundaries[k] == "pp";

  std::array<std::array<double, 4>, 3> rows{};
  for (auto& row : rows) {
    next_header_row(reader);
    reader.expect_fields(has_edges   ? 4
                         : has_tilts ? 3
                                     : 2,
                         has_edges   ? "an edge and the origin"
                         : has_tilts ? "low high tilt"
                                     : "low high");
    for (std::size_t k = 0; k < reader.fields().size(); ++k) row[k] = reader.number(k, "a number of the box");
  }
  if (has_edges) {
    for (std::size_t k = 0; k < 3; ++k) {
      box.edges[k] = {rows[k][0], rows[k][1], rows[k][2]};
      box.origin[k] = rows[k][3];
    }
    return box;
  }
  // The bounds are those of the corners, and so include the tilts.
  box.edges = {Vector{}, Vector{rows[0][2], 0, 0}, Vector{rows[1][2], rows[2][2], 0}};
  for (std::size_t k = 0; k < 3; ++k) {
    double low = rows[k][0];
    double high = rows[k][1];
    for (const Vector& edge : box.edges) (edge[k] < 0 ? low : high) -= edge[k];
    if (!(high > low)) reader.fail("each upper bound of the box must be above the lower");
    box.origin[k] = low;
    box.edges[k][k] = high - low;
  }
  return box;
}

/// The reader is on the frame's first line.
DumpHeader read_items(LineReader& reader, const ReadRequest& request) {
  std::optional<std::int64_t> count;
  std::optional<Box> box;
  for (;; next_header_row(reader)) {
    if (reader.fields()[0] != "ITEM:")
      reader.fail(fmt::format("expected a line that starts with ITEM:, not {}", quote(reader.words())));
    const std::string item = reader.words(1);
    if (item.starts_with("ATOMS")) break;
    if (item.starts_with("BOX BOUNDS")) {
      box = read_bounds(reader);
      continue;
    }
    if (item != "TIMESTEP" && item != "TIME" && item != "UNITS" && item != "NUMBER OF ATOMS")
      reader.fail(fmt::format("a dump of atoms has no item {}; use the style atom or custom", quote(item)));
    next_header_row(reader);
    if (item == "UNITS") request.check_units(reader.fields()[0]);
    if (item == "NUMBER OF ATOMS") count = reader.integer(0, "the number of atoms");
    if (count && (*count < 0 || std::cmp_greater(*count, max_particles)))
      reader.fail(fmt::format("the number of atoms must be from 0 to {}", max_particles));
  }
  if (!count || !box) reader.fail("NUMBER OF ATOMS and BOX BOUNDS must come before the atoms");
  const auto columns = reader.fields().subspan(2);
  return {static_cast<std::uint64_t>(*count), *box, {columns.begin(), columns.end()}};
}

/// Moves from the first line of a frame to that of the next. False if there is none.
bool skip_dump_frame(LineReader& reader, const ReadRequest& request) {
  const std::uint64_t count = read_items(reader, request).count;
  for (std::uint64_t row = 0; row < count; ++row) {
    if (!reader.next_row()) return false;
  }
  return next_dump_frame(reader, count);
}

void go_to_first_item(LineReader& reader) {
  reader.allow_hash_in_words();
  if (!reader.next_row()) reader.fail_at(1, "the file is empty");
}

/// A truncated last frame is counted too, so that choosing it is an error and not a silent skip.
std::uint64_t count_dump_frames(const ReadRequest& request) {
  if (!std::filesystem::is_regular_file(request.file))
    throw ArgumentError("frame", "a pipe can be read only once, so count its frames from 0");
  LineReader reader(request.file);
  go_to_first_item(reader);
  std::uint64_t frames = 1;
  while (skip_dump_frame(reader, request)) ++frames;
  return frames;
}

}  // namespace

DumpHeader enter_dump_frame(LineReader& reader, const ReadRequest& request) {
  go_to_first_item(reader);
  const std::int64_t chosen = request.options.frame.value_or(0);
  const std::uint64_t frame =
      chosen < 0 ? request.frame_among(count_dump_frames(request)) : static_cast<std::uint64_t>(chosen);
  for (std::uint64_t passed = 1; passed <= frame; ++passed) {
    if (!skip_dump_frame(reader, request)) request.refuse_frame(passed);
  }
  DumpHeader header = read_items(reader, request);
  if (header.count == 0)
    reader.fail(fmt::format(R"(frame {} has no atoms; choose another with "frame")", frame));
  if (!(header.box.volume() > 0)) reader.fail("the edges of the box enclose no volume");
  return header;
}

void next_dump_row(LineReader& reader, std::uint64_t done, std::uint64_t count) {
  if (!reader.next_row() || reader.fields()[0] == "ITEM:")
    reader.fail(fmt::format("the number of atoms is {}, but the frame ends after {}", count, done));
}

bool next_dump_frame(LineReader& reader, std::uint64_t count) {
  if (!reader.next_row()) return false;
  if (!reader.fields()[0].starts_with('I'))
    reader.fail(fmt::format("the number of atoms is {}, but the frame has more rows", count));
  return true;
}

}  // namespace forcelink
