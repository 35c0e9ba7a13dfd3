// The part of the box that one rank moves, and how its particles are told from the ghosts of others'.
#pragma once

#include "physics/coordinates.hpp"

namespace forcelink {

/// A block of reference positions, which may lie across the box's faces. By default it is the whole box.
struct Region {
  static constexpr uint64_t whole = uint64_t{1} << 32;

  Triple<uint32_t> start{};
  Triple<uint64_t> length{whole, whole, whole};

  [[nodiscard]] FORCELINK_SHARED bool contains(const ReferencePosition& at) const {
    return at.x - start.x < length.x && at.y - start.y < length.y && at.z - start.z < length.z;
  }
};

/// The particles that a sort is given. Those below `held` are this rank's own, unless they have left its
/// region; the rest are ghosts. The sort drops those that have left, and puts the ghosts last.
struct Census {
  uint32_t owned, held, count;
  Region region;
  Region interior;  ///< where no ghost is in range

  static FORCELINK_SHARED Census alone(uint32_t particles) {
    return {particles, particles, particles, {}, {}};
  }

  [[nodiscard]] FORCELINK_SHARED uint32_t visible() const { return owned + (count - held); }
};

/// Stands for the bin or the index of a particle that is not here.
inline constexpr uint32_t absent = ~0U;

}  // namespace forcelink
