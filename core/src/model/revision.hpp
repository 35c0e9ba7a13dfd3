#pragma once

#include <cstdint>

namespace forcelink {

/// Counts of the edits that a measurement over many steps must follow.
struct Revision {
  std::uint64_t particles = 0;  ///< they have come or gone, or got other types or masses
  std::uint64_t paths = 0;  ///< unwrapped positions have jumped: by a restore, new images or an unscaled box

  bool operator==(const Revision&) const = default;
};

}  // namespace forcelink
