#pragma once

#include <filesystem>

#include "text/letter_case.hpp"

namespace forcelink {

enum class FileFormat { gsd, xyz, lammps_data, lammps_dump };

/// The format that the file's name implies.
inline FileFormat format_of(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().string());
  if (extension == ".gsd") return FileFormat::gsd;
  if (extension == ".xyz" || extension == ".extxyz") return FileFormat::xyz;
  if (extension == ".dump" || extension == ".lammpstrj") return FileFormat::lammps_dump;
  // LAMMPS data has no extension of its own: melt.data, data.melt and melt.lmp are all common.
  return FileFormat::lammps_data;
}

}  // namespace forcelink
