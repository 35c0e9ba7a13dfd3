// Finds how bonded particles connect across periodic faces, without using image flags.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <forcelink/system.hpp>

#include "start/copies.hpp"

namespace forcelink {

/// The shift that takes `to` to its periodic image nearest to `from`.
ImageShift shift_towards(const Box& box, const Vector& from, const Vector& to);

/// Visits each two particles that follow one another in a bond, an angle, a dihedral or an improper.
template <class Visit> void for_each_link(const System& system, const Visit& visit) {
  const auto walk = [&](const auto& groups) {
    for (const auto& members : groups.members) {
      for (std::size_t k = 1; k < members.size(); ++k) visit(members[k - 1], members[k]);
    }
  };
  walk(system.bonds);
  walk(system.angles);
  walk(system.dihedrals);
  walk(system.impropers);
  walk(system.constraints);
}

/// A particle's place in its molecule, which is all the particles that bonded groups connect it to.
struct Attachment {
  std::uint32_t first = 0;  ///< the molecule's first particle
  /// This shift puts the particle next to its bonded neighbours. A molecule that is bonded to its own
  /// periodic image is infinite, and keeps some bonds that cross the box.
  ImageShift shift{};
};

std::vector<Attachment> find_molecules(const System& system);

/// If a complete system has no image flags, gives it those that keep each finite molecule whole. If it has
/// some that tear a molecule apart, returns a warning.
std::optional<std::string> join_molecules(System& system);

/// If a complete system has no image flags, gives it those that put each particle next to the one before it
/// with the same molecule id, since a rigid body needs no bonds. The id 0 joins nothing.
void join_by_molecule_id(System& system);

}  // namespace forcelink
