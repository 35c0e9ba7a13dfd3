// The pairs that an interaction on the ends of angles or dihedrals acts on.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "model/model.hpp"

namespace forcelink {

/// The first and the last member of an angle or a dihedral.
struct GroupEnds {
  std::array<std::uint32_t, 2> ordinals;
  std::array<std::uint32_t, 2> particle_types;  ///< the lower one first
  std::uint32_t group_type;
};

/// Those of all slices, in the order of the groups. All ranks must call it together.
std::vector<GroupEnds> ends_of(const Interaction& interaction, const Model& model);

}  // namespace forcelink
