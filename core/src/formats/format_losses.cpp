// Says what a format cannot hold of a system.
#include <algorithm>

#include <fmt/format.h>

#include <forcelink/files.hpp>

#include "formats/attribute_columns.hpp"
#include "formats/file_format.hpp"
#include "formats/group_kinds.hpp"
#include "formats/lammps_data.hpp"
#include "formats/lammps_header.hpp"
#include "formats/restricted_triclinic.hpp"
#include "text/names.hpp"

namespace forcelink {
namespace {

using Losses = std::vector<std::string>;

void add_lost_groups(std::string_view format, const System& system, Losses& losses) {
  std::vector<std::string> kinds;
  for_each_group_kind(system, [&](const auto& groups, std::size_t kind) {
    if (!groups.members.empty()) kinds.emplace_back(lammps_kinds[kind].plural);
  });
  if (!kinds.empty())
    losses.push_back(
        fmt::format("{} drops the {}; .gsd and .data files keep them", format, join_names(kinds)));
}

/// A default build of LAMMPS keeps each image flag in 10 bits.
bool lammps_holds_images(const System& system, const RestrictedTriclinic& view) {
  for (std::size_t i = 0; i < system.images.size(); ++i) {
    if (std::ranges::any_of(view.image(i), [](std::int32_t flag) { return flag < -512 || flag > 511; }))
      return false;
  }
  return true;
}

void add_lammps_losses(const System& system, const RestrictedTriclinic& view, Losses& losses) {
  const bool as_spheres = is_written_as_spheres(system);
  std::vector<std::string> dropped;
  for (const AttributeColumn& column : columns_of(system.attributes)) {
    const bool is_of_sphere =
        column.name == "diameter" || (column.name == "spin" && column.parts.size() == 3);
    if (!as_spheres || !is_of_sphere) dropped.push_back(quote(column.name));
  }
  if (!dropped.empty()) {
    losses.push_back(fmt::format("LAMMPS data drops the attribute{} {}; a .gsd file keeps all attributes",
                                 dropped.size() == 1 ? "" : "s", join_names(dropped)));
  }
  if (as_spheres && !system.elements.empty())
    losses.emplace_back("LAMMPS data of the style sphere drops the types' elements; a .gsd file keeps them");
  if (!system.ids.empty() && system.ids.front() < 1)
    losses.emplace_back(
        "LAMMPS data has no ids below 1, so the particles are numbered anew; a .gsd file keeps the ids");
  if (!lammps_holds_images(system, view)) {
    losses.emplace_back(
        "LAMMPS cannot hold image flags beyond -512 to 511 unless it is built with -DLAMMPS_BIGBIG, so it "
        "will "
        "get wrong unwrapped positions from this file; forcelink reads the flags as they are");
  }
}

}  // namespace

std::vector<std::string> format_losses(const std::filesystem::path& file, const System& system) {
  Losses losses;
  const FileFormat format = format_of(file);
  const char* const name = format == FileFormat::xyz           ? "XYZ"
                           : format == FileFormat::lammps_dump ? "a LAMMPS dump"
                                                               : "LAMMPS data";
  if (format == FileFormat::xyz || format == FileFormat::lammps_dump) add_lost_groups(name, system, losses);
  if (format != FileFormat::xyz) {
    const RestrictedTriclinic view(system);
    if (format == FileFormat::lammps_data) add_lammps_losses(system, view, losses);
    if (view.is_turned()) {
      losses.emplace_back(
          "the format needs the box's first edge along x and its second in the xy plane, so the system is "
          "rotated; an .xyz file keeps the axes");
    }
  }
  if (format != FileFormat::gsd && !system.constraints.members.empty()) {
    losses.push_back(fmt::format("{} drops the system's distance constraints; a .gsd file keeps them", name));
  }
  for (std::string& loss : losses) loss = fmt::format("{}: {}", file.string(), loss);
  return losses;
}

}  // namespace forcelink
