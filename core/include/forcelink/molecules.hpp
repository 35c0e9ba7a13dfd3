// A starting state made of copies of molecules. The same arguments always give the same system. Bad ones
// throw an ArgumentError.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include <forcelink/export.hpp>
#include <forcelink/start.hpp>
#include <forcelink/system.hpp>

namespace forcelink {

struct MoleculeKind {
  /// As read_system() gives it. Its unwrapped positions are its shape, and its velocities are not used.
  System molecule;
  std::uint64_t count = 0;
};

/// Copies at random orientations, on randomly chosen sites of a lattice. Types are merged by name.
struct Molecules {
  std::vector<MoleculeKind> kinds;
  Space space;  ///< its density counts particles, not molecules
  /// Between particles of different copies. By default 0.9 in `lj` units, and 2 angstroms in others.
  std::optional<double> min_distance;
  std::uint64_t seed = 1;
};

/// The particles are in the order of `kinds`, one copy after another.
FORCELINK_API System make_molecules(const Molecules& molecules, Units units = Units::lj);

}  // namespace forcelink
