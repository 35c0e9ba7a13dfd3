#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace forcelink {

/// What has changed in a model since an engine last followed it. Parameters of forces, the integrator and
/// the seed need no flag, as the engine always takes those anew.
struct Change {
  enum Flag : unsigned {
    sets = 1,    ///< which are in use, or their members
    groups = 2,  ///< the bonded groups, which of them have a force, or the exclusions
    ranges = 4,  ///< a cutoff, the skin, or whether the box moves
    box = 8,     ///< the particles keep their fractions of it, unless `positions` is set too
    positions = 16,
    images = 32,
    velocities = 64,
    masses = 128,
    charges = 256,
    attributes = 512,
    interactions = sets | groups | ranges
  };

  unsigned flags = 0;
  std::size_t added = 0;                    ///< particles, at the end
  std::vector<std::uint32_t> new_ordinals;  ///< by old ordinal, after a removal; `absent` for those that went

  [[nodiscard]] bool has(unsigned any_of) const { return (flags & any_of) != 0; }
  [[nodiscard]] bool removes() const { return !new_ordinals.empty(); }
  [[nodiscard]] bool has_other_count() const { return added > 0 || removes(); }
};

}  // namespace forcelink
