#include "analysis/frame.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <forcelink/error.hpp>

namespace forcelink {

std::size_t count_members(const char* argument, const std::vector<bool>& members) {
  const std::size_t count = std::count(members.begin(), members.end(), true);
  if (count == 0) throw ArgumentError(argument, "the set has no particles");
  return count;
}

void check_frame(const System& frame, std::size_t particles) {
  const auto check_size = [&](const char* name, std::size_t size) {
    if (size != particles)
      throw ArgumentError("frame", fmt::format("it has {} {}, for {} particles", size, name, particles));
  };
  check_size("positions", frame.positions.size());
  if (!frame.images.empty()) check_size("images", frame.images.size());
  if (!frame.masses.empty()) check_size("masses", frame.masses.size());
  if (frame.box.dimensions != 2 && frame.box.dimensions != 3)
    throw ArgumentError("frame", fmt::format("its box has {} dimensions, not 2 or 3", frame.box.dimensions));
  if (!std::isnormal(frame.box.volume())) throw ArgumentError("frame", "its box encloses no volume");
  if (!std::ranges::all_of(frame.positions,
                           [](const Vector& x) { return std::isfinite(x[0] + x[1] + x[2]); }))
    throw ArgumentError("frame", "a position is not finite");
}

}  // namespace forcelink
