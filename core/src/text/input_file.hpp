#pragma once

#include <filesystem>
#include <fstream>

namespace forcelink {

/// Opens a user's file as bytes, or throws an InputError that says why it cannot.
std::ifstream open_input(const std::filesystem::path& file);

}  // namespace forcelink
