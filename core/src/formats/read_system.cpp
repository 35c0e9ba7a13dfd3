// Reads a particle file, in the format that its name gives, or a checkpoint.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <forcelink/error.hpp>
#include <forcelink/files.hpp>

#include "formats/checkpoint.hpp"
#include "formats/file_format.hpp"
#include "formats/files.hpp"
#include "formats/foreign_formats.hpp"
#include "formats/gsd.hpp"
#include "formats/lammps_data.hpp"
#include "formats/lammps_dump.hpp"
#include "formats/limits.hpp"
#include "formats/xyz.hpp"
#include "text/names.hpp"
#include "text/units_name.hpp"

namespace forcelink {
namespace {

/// Refuses options that do not apply to the format. `format` is empty for a checkpoint.
void check_read_options(const ReadRequest& request, std::optional<FileFormat> format) {
  const ReadOptions& options = request.options;
  const auto check_choice = [](const char* key, const std::string& word,
                               const std::vector<std::string>& valid) {
    if (std::ranges::count(valid, word) == 0)
      throw ArgumentError(key, fmt::format("{} is not one of {}", quote(word), join_names(valid)));
  };
  for (const std::string& part : options.ignore) {
    if (part.ends_with(" Coeffs")) continue;  // one section of LAMMPS data
    check_choice("ignore", part, {"constraints", "bodies", "inertia", "pairs", "coeffs", "velocities"});
  }
  if (!options.atom_style.empty() && format != FileFormat::lammps_data)
    throw ArgumentError("atom_style", "only LAMMPS data has one");
  if (!options.velocity_unit.empty()) {
    check_choice("velocity_unit", options.velocity_unit, {"A/fs", "A/ps"});
    if (format != FileFormat::xyz || !shares_ase_lengths(request.units))
      throw ArgumentError("velocity_unit", "goes only with an XYZ file, in real or metal units");
  }
  for (const auto& [type, mass] : options.masses) {
    if (!(mass >= 0) || !std::isfinite(mass))
      throw ArgumentError("masses", fmt::format("that of {} must be finite and 0 or more", quote(type)));
  }
  if (!format || format == FileFormat::lammps_data) static_cast<void>(request.frame_among(1));
}

ParticleFile read_in_format(const ReadRequest& request, FileFormat format) {
  try {
    if (format == FileFormat::gsd) return read_gsd(request);
    if (format == FileFormat::lammps_dump) return read_lammps_dump(request);
    return format == FileFormat::xyz ? read_xyz(request) : read_lammps_data(request);
  } catch (const InputError&) {
    if (const auto description = describe_foreign_file(request.file))
      throw InputError(fmt::format("{}: {}", request.file.string(), *description));
    throw;
  }
}

}  // namespace

ParticleFile read_particle_file(const ReadRequest& request) {
  const auto format =
      is_checkpoint(request.file) ? std::nullopt : std::optional(format_to_read(request.file));
  check_read_options(request, format);
  ParticleFile result;
  if (format) {
    result = read_in_format(request, *format);
    if (const auto problem = broken_limit(result.system))
      throw InputError(fmt::format("{}: {}", request.file.string(), *problem));
  } else {
    result.system = read_checkpoint(request.file).snapshot.system;
    request.check_units(units_name(result.system.units));
  }
  if (request.ignores("velocities")) std::ranges::fill(result.system.velocities, Vector{});
  return result;
}

System read_system(const std::filesystem::path& file, Units units, const ReadOptions& options) {
  const ReadRequest request{file, units, options};
  ParticleFile read = read_particle_file(request);
  if (!read.bodies.empty())
    request.warn(
        R"(its rigid bodies have become molecule ids, and are rigid only if "rigid" names a set of them)");
  return std::move(read.system);
}

}  // namespace forcelink
