#include "formats/xyz_frames.hpp"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "text/names.hpp"

namespace forcelink {
namespace {

/// Whether the line is a frame's particle count. A remark may follow the count, but a particle's row has at
/// least three more numbers.
bool is_at_count(const LineReader& reader) {
  const auto is_number = [](std::string_view field) { return to_number(field).has_value(); };
  return to_integer(reader.fields()[0]) && std::ranges::count_if(reader.fields(), is_number) < 3;
}

void go_to_first_frame(LineReader& reader) {
  if (!reader.next_row()) reader.fail_at(1, "the file is empty");
  if (!is_at_count(reader))
    reader.fail(fmt::format("an XYZ file starts with the count of particles, not {}", quote(reader.words())));
}

std::uint64_t read_particle_count(const LineReader& reader) {
  const std::int64_t count = reader.integer(0, "the count of particles");
  if (count < 1) reader.fail("the frame has no particles");
  if (std::cmp_greater(count, max_particles))
    reader.fail(fmt::format("{} particles are too many; the limit is {}", count, max_particles));
  return static_cast<std::uint64_t>(count);
}

/// Moves from the first line of a frame to that of the next. False if there is none.
bool skip_xyz_frame(LineReader& reader) {
  const std::uint64_t count = read_particle_count(reader);
  reader.next_line();
  for (std::uint64_t row = 0; row < count; ++row) {
    if (!reader.next_row()) return false;
  }
  return next_xyz_frame(reader, count);
}

/// A truncated last frame is counted too, so that choosing it is an error and not a silent skip.
std::uint64_t count_xyz_frames(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(file))
    throw ArgumentError("frame", "a pipe can be read only once, so count its frames from 0");
  LineReader reader(file);
  go_to_first_frame(reader);
  std::uint64_t frames = 1;
  while (skip_xyz_frame(reader)) ++frames;
  return frames;
}

}  // namespace

std::uint64_t enter_xyz_frame(LineReader& reader, const ReadRequest& request) {
  go_to_first_frame(reader);
  const std::int64_t chosen = request.options.frame.value_or(0);
  const std::uint64_t frame =
      chosen < 0 ? request.frame_among(count_xyz_frames(request.file)) : static_cast<std::uint64_t>(chosen);
  for (std::uint64_t passed = 1; passed <= frame; ++passed) {
    if (!skip_xyz_frame(reader)) request.refuse_frame(passed);
  }
  const std::uint64_t count = read_particle_count(reader);
  if (!reader.next_line()) reader.fail("the file ends after the count of particles");
  return count;
}

void next_xyz_row(LineReader& reader, std::uint64_t done, std::uint64_t count) {
  if (!reader.next_row())
    reader.fail(fmt::format("the count of particles is {}, but the file ends after {}", count, done));
}

bool next_xyz_frame(LineReader& reader, std::uint64_t count) {
  if (!reader.next_line()) return false;
  // A frame that forcelink was still writing has a blank line in place of its count.
  if (reader.fields().empty()) return reader.next_row() && is_at_count(reader);
  if (is_at_count(reader)) return true;
  if (reader.fields().size() == 1) return false;  // a closing word, such as END
  reader.fail(reader.fields()[0] == "VEC1"
                  ? "a cell in VEC lines is not supported; give it as Lattice"
                  : fmt::format("the count of particles is {}, but the frame has more rows", count));
}

}  // namespace forcelink
