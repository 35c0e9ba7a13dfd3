// Tells formats by their contents, also those that forcelink does not read, so that a message can name them.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "formats/file_format.hpp"

namespace forcelink {

/// That of the file's name, but for LAMMPS's data and dumps, which go by any name and so by their contents.
FileFormat format_to_read(const std::filesystem::path& file);

/// Names the real format of a file that could not be read, with a remedy, if that format is not the one that
/// the file's name implies.
std::optional<std::string> describe_foreign_file(const std::filesystem::path& file);

/// Throws an InputError if the name is that of a foreign format. Other programs go by the name, and would
/// fail on LAMMPS data under it.
void refuse_foreign_name(const std::filesystem::path& file);

}  // namespace forcelink
