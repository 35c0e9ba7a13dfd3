#pragma once

#include <cstddef>

namespace forcelink {

/// Calls `visit(groups, kind)` on a System's bonds, angles, dihedrals and impropers, which are kinds 1 to 4.
/// That leaves 0 for the particles in a format's table of names.
template <class AnySystem, class Visit> void for_each_group_kind(AnySystem& system, const Visit& visit) {
  visit(system.bonds, std::size_t{1});
  visit(system.angles, std::size_t{2});
  visit(system.dihedrals, std::size_t{3});
  visit(system.impropers, std::size_t{4});
}

}  // namespace forcelink
