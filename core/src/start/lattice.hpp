#pragma once

#include <cstddef>
#include <string>

#include <forcelink/start.hpp>

#include "parallel/communicator.hpp"

namespace forcelink {

/// The lattice's dimensions, 2 or 3. Throws an ArgumentError if there is no such lattice.
int lattice_dimensions(const std::string& kind);

/// The number of sites in a unit cell. Throws an ArgumentError if there is no such lattice.
std::size_t lattice_sites(const Lattice& lattice);
double lattice_density(const Lattice& lattice);

/// Throws an ArgumentError if anything is wrong with the lattice.
std::uint64_t checked_site_count(const Lattice& lattice);

/// Makes one rank's slice of the lattice. The lattice's temperature is in `units`.
System make_lattice(const Lattice& lattice, Units units, const Slicing& share);

}  // namespace forcelink
