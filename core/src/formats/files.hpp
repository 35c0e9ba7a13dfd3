#pragma once

#include <filesystem>

#include <forcelink/system.hpp>

#include "formats/read_request.hpp"

namespace forcelink {

/// Like read_system(), but also returns what else the reader knows of the file.
ParticleFile read_particle_file(const ReadRequest& request);

/// Throws what write_system() would for this name and this system, but touches no file.
void check_format_holds(const std::filesystem::path& file, const System& system);

}  // namespace forcelink
