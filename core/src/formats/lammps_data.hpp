#pragma once

#include <filesystem>

#include <forcelink/system.hpp>

namespace forcelink {

/// Reads the format of LAMMPS's read_data command. Every array of the result is filled, in order of id.
System read_lammps_data(const std::filesystem::path& file);

}  // namespace forcelink
