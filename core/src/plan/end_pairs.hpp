// The ends of angles and dihedrals, as further bonds of a group table. They exclude no pairs.
#pragma once

#include <cstddef>

#include "plan/group_table.hpp"

namespace forcelink {

/// Each part of an interaction on ends has a cell among those of the bonds, after the system's types of bond.
/// This is the first cell of interaction `index`. Past the last interaction, it is the number of cells.
std::size_t first_end_cell(const Model& model, std::size_t index);

/// Whether the cell of some ends depends on the types of their particles.
bool ends_go_by_particle_type(const Model& model);

/// Throws an InputError if an interaction has no part for some of its ends.
GroupTable with_end_pairs(GroupTable table, const Model& model);

}  // namespace forcelink
