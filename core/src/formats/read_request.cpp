#include "formats/read_request.hpp"

#include <algorithm>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "system/masses.hpp"
#include "text/names.hpp"
#include "text/units_name.hpp"

namespace forcelink {

bool ReadRequest::ignores(std::string_view part) const {
  return std::ranges::count(options.ignore, part) > 0;
}

void ReadRequest::note(std::string_view message) const {
  if (options.on_message) options.on_message(fmt::format("{}: {}", file.string(), message));
}

void ReadRequest::warn(std::string_view message) const {
  if (options.on_message) options.on_message(fmt::format("warning: {}: {}", file.string(), message));
}

void ReadRequest::check_units(std::string_view recorded) const {
  if (recorded == units_name(units)) return;
  throw InputError(fmt::format(
      R"({}: the file has the units {} and is read in {}; forcelink does not convert them, so set "units" )"
      "to the file's, or convert the file",
      file.string(), quote(recorded), quote(units_name(units))));
}

void ReadRequest::supply_masses(System& system) const {
  try {
    fill_masses(system, options.masses);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: the file has no masses, and {}", file.string(), error.what()));
  }
}

std::uint64_t ReadRequest::frame_among(std::uint64_t count) const {
  const std::int64_t frame = options.frame.value_or(0);
  const std::uint64_t index = (frame < 0 ? count : 0) + static_cast<std::uint64_t>(frame);
  if (index >= count) refuse_frame(count);
  return index;
}

void ReadRequest::refuse_frame(std::uint64_t count) const {
  throw ArgumentError("frame",
                      fmt::format("there is no frame {}: {} has {} frame{}, counted from 0",
                                  options.frame.value_or(0), file.string(), count, count == 1 ? "" : "s"));
}

void ReadRequest::warn_unless_frame_is_chosen(std::string_view how_many) const {
  if (options.frame) return;
  warn(fmt::format(R"(the file has {} frames, and the first, frame 0, is taken; choose with "frame", )"
                   "where -1 is the last",
                   how_many));
}

}  // namespace forcelink
