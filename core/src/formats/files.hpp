#pragma once

#include <filesystem>

#include <forcelink/system.hpp>

namespace forcelink {

/// Throws what write_system() would for this name and this system, but touches no file.
void check_format_holds(const std::filesystem::path& file, const System& system);

}  // namespace forcelink
