#pragma once

#include <filesystem>
#include <ostream>

#include <forcelink/system.hpp>

namespace forcelink {

/// Reads the format of LAMMPS's read_data command. Every array of the result is filled, in order of id.
System read_lammps_data(const std::filesystem::path& file, Units units);

/// Throws an ArgumentError if particles of one type differ in mass, which only the style sphere can say.
void write_lammps_data(std::ostream& out, const System& system);

}  // namespace forcelink
