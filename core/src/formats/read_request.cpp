#include "formats/read_request.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "system/arrays.hpp"
#include "system/masses.hpp"
#include "text/names.hpp"
#include "text/units_name.hpp"

namespace forcelink {
namespace {

void sort_by_id(System& system) {
  if (std::ranges::is_sorted(system.ids)) return;
  std::vector<std::size_t> order(system.ids.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return system.ids[i]; });
  const auto reorder = [&](auto& array) {
    const auto old = array;
    for (std::size_t i = 0; i < order.size(); ++i) array[i] = old[order[i]];
  };
  for_each_particle_array([&](auto array) { reorder(system.*array); });
  for (auto& [name, values] : system.attributes) reorder(values);
}

}  // namespace

std::optional<std::int64_t> sort_particles_by_id(System& system) {
  sort_by_id(system);
  const auto twice = std::ranges::adjacent_find(system.ids);
  return twice == system.ids.end() ? std::nullopt : std::optional(*twice);
}

bool ReadRequest::ignores(std::string_view part) const {
  return std::ranges::count(options.ignore, part) > 0;
}

void ReadRequest::note(std::string_view message) const {
  if (options.on_message) options.on_message(fmt::format("{}: {}", file.string(), message));
}

void ReadRequest::warn(std::string_view message) const {
  if (options.on_message) options.on_message(fmt::format("warning: {}: {}", file.string(), message));
}

void ReadRequest::warn_of_unread_columns(std::vector<std::string> names) const {
  std::ranges::transform(names, names.begin(), quote);
  if (!names.empty()) warn("these columns cannot be attributes, and are not read: " + join_names(names));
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
