// Visits the arrays of a System.

#pragma once

#include <forcelink/system.hpp>

namespace forcelink {

/// Calls visit(member pointer) for a System's bonds, angles, dihedrals, impropers and constraints.
void for_each_kind_of_group(const auto& visit) {
  visit(&System::bonds);
  visit(&System::angles);
  visit(&System::dihedrals);
  visit(&System::impropers);
  visit(&System::constraints);
}

/// Likewise for each array that has an element for each particle, but for the attributes.
void for_each_particle_array(const auto& visit) {
  [&](auto... array) { (visit(array), ...); }(&System::positions, &System::velocities, &System::ids,
                                              &System::masses, &System::charges, &System::types,
                                              &System::images, &System::molecules);
}

}  // namespace forcelink
