// Chooses the reader for a file by its name.
#include <fmt/format.h>

#include <forcelink/error.hpp>
#include <forcelink/files.hpp>

#include "formats/lammps_data.hpp"

namespace forcelink {

System read_system(const std::filesystem::path& file, Units /*units*/) {
  const std::string extension = file.extension().string();
  if (extension == ".xyz" || extension == ".extxyz" || extension == ".gsd" || extension == ".gz") {
    throw InputError(fmt::format("{}: the {} format is not supported; give a LAMMPS data file as plain text",
                                 file.string(), extension));
  }
  // LAMMPS data has no extension of its own: melt.data, data.melt and melt.lmp are all common.
  return read_lammps_data(file);
}

}  // namespace forcelink
