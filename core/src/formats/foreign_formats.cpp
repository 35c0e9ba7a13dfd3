#include "formats/foreign_formats.hpp"

#include <algorithm>
#include <array>
#include <fstream>

#include <fmt/format.h>

#include <forcelink/error.hpp>

#include "text/compression.hpp"
#include "text/letter_case.hpp"
#include "text/line_reader.hpp"

namespace forcelink {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view convert_remedy =
    "convert it to LAMMPS data, extended XYZ or GSD, as with ASE or OVITO";

struct ForeignFormat {
  std::string_view description;
  std::string_view extensions;   ///< with spaces between
  std::string_view signature{};  ///< what the file starts with, after `offset` bytes
  std::size_t offset = 0;
  std::string_view remedy = convert_remedy;
};

constexpr auto foreign_formats = std::to_array<ForeignFormat>({
    {"a LAMMPS restart file", "", "LammpS RestartT", 0, "convert it with lmp -restart2data"},
    {"a PDB file", ".pdb"},
    {"a CIF file", ".cif .mmcif", "data_"},
    {"a GROMACS .gro file", ".gro"},
    {"a MOL2 file", ".mol2", "@<TRIPOS>"},
    {"an SDF file", ".sdf"},
    {"a PSF file", ".psf", "PSF"},
    {"a VASP POSCAR file", ".vasp .poscar"},
    {"a DCD trajectory", ".dcd", "CORD", 4},
    {"a GROMACS XTC trajectory", ".xtc", "\0\0\x07\xCB"sv},
    {"a GROMACS TRR trajectory", ".trr", "\0\0\x07\xC9"sv},
    {"a GROMACS TNG trajectory", ".tng"},
    {"a NetCDF file", ".nc", "CDF\x02"},
    {"an ASE trajectory", ".traj", "- of Ulm"},
    {"an HDF5 file", ".h5 .h5md", "\x89HDF"},
    {"a VTK file", ".vtk .vtu", "# vtk DataFile"},
    {"a CSV table", ".csv"},
    {"a JSON file", ".json"},
    {"an XML file", "", "<?xml"},
    {"a NumPy file", ".npy .npz", "\x93NUMPY", 0, "load it in Python, and make a System of its arrays"},
    {"a tar archive", "", "ustar", 257, "unpack it with tar"},
    {"a compressed file", ".gz .bz2 .xz .zst .zip", "", 0, "unpack it"},
});

const ForeignFormat* foreign_format_by_extension(std::string_view extension) {
  const auto found = std::ranges::find_if(foreign_formats, [&](const ForeignFormat& format) {
    return std::ranges::count(split(format.extensions, " "), lower_case(extension)) > 0;
  });
  return found == foreign_formats.end() ? nullptr : &*found;
}

const ForeignFormat* foreign_format_by_content(std::string_view start) {
  for (const ForeignFormat& format : foreign_formats) {
    if (!format.signature.empty() &&
        start.substr(std::min(format.offset, start.size())).starts_with(format.signature))
      return &format;
  }
  const auto is_pdb_record = [](std::string_view line) {
    return std::ranges::count(std::array{"HEADER"sv, "CRYST1"sv, "ATOM  "sv, "HETATM"sv}, line.substr(0, 6)) >
           0;
  };
  return std::ranges::any_of(split(start, "\r\n"), is_pdb_record) ? foreign_format_by_extension(".pdb")
                                                                  : nullptr;
}

/// A byte order mark or blank lines may come first.
bool starts_as_dump(std::string_view start) {
  return start.substr(std::min(start.find_first_not_of("\xEF\xBB\xBF \t\r\n"), start.size()))
      .starts_with("ITEM:");
}

/// Which of our own formats these first bytes belong to, if that shows.
std::optional<FileFormat> own_format_by_content(std::string_view start) {
  if (start.starts_with("\xDF\x65\xDF\x65\xDF\x65\xDF\x65")) return FileFormat::gsd;
  if (starts_as_dump(start)) return FileFormat::lammps_dump;
  const std::vector<std::string_view> first_line = split(start.substr(0, start.find('\n')), " \t\r");
  if (first_line.size() == 1 && to_integer(first_line[0])) return FileFormat::xyz;
  if (start.find("atom types") != std::string_view::npos) return FileFormat::lammps_data;
  return std::nullopt;
}

/// Empty for a pipe, which cannot be read again.
std::string start_of(const std::filesystem::path& file) {
  if (std::error_code unreadable; !std::filesystem::is_regular_file(file, unreadable)) return {};
  std::ifstream stream(file, std::ios::binary);
  std::string start(4096, '\0');
  stream.read(start.data(), std::ssize(start));
  start.resize(stream.gcount());
  return start;
}

}  // namespace

FileFormat format_to_read(const std::filesystem::path& file) {
  const FileFormat named = format_of(file);
  if (named != FileFormat::lammps_data && named != FileFormat::lammps_dump) return named;
  const std::string start = start_of(file);
  if (starts_as_dump(start)) return FileFormat::lammps_dump;
  return own_format_by_content(start) == FileFormat::lammps_data ? FileFormat::lammps_data : named;
}

std::optional<std::string> describe_foreign_file(const std::filesystem::path& file) {
  const std::string start = start_of(file);
  if (start.empty()) return std::nullopt;

  const FileFormat named = format_to_read(file);
  if (auto compression = compression_of(start)) return named == FileFormat::gsd ? compression : std::nullopt;
  const std::optional<FileFormat> own = own_format_by_content(start);
  if (own == named) return std::nullopt;
  if (own) {
    constexpr std::array names = {"GSD", "XYZ", "LAMMPS data", "a LAMMPS dump"},
                         extensions = {".gsd", ".xyz", ".data", ".dump"};
    const auto index = static_cast<std::size_t>(*own);
    return fmt::format("this looks like {}, but a file's name gives its format; end the name in {}",
                       names.at(index), extensions.at(index));
  }
  const ForeignFormat* format = foreign_format_by_content(start);
  const std::string name = file.filename().string();
  const bool is_poscar = name.starts_with("POSCAR") || name.starts_with("CONTCAR");
  if (format == nullptr && named == FileFormat::lammps_data)
    format = foreign_format_by_extension(is_poscar ? ".poscar" : file.extension().string());
  if (format == nullptr) return std::nullopt;
  return fmt::format("this is {}, which forcelink does not read; {}", format->description, format->remedy);
}

void refuse_foreign_name(const std::filesystem::path& file) {
  const std::string extension = file.extension().string();
  if (foreign_format_by_extension(extension) == nullptr) return;
  throw InputError(
      fmt::format("{}: forcelink does not write {} files; end the name in .data (LAMMPS), .gsd or .xyz",
                  file.string(), extension));
}

}  // namespace forcelink
