// The text dumps of LAMMPS, in its styles atom and custom.
#pragma once

#include <array>
#include <memory>
#include <string_view>

#include "formats/frame_writer.hpp"
#include "formats/read_request.hpp"

namespace forcelink {

/// Every array of the result is filled, in order of id.
ParticleFile read_lammps_dump(const ReadRequest& request);

std::unique_ptr<FrameWriter> make_dump_writer();

/// An attribute for which LAMMPS has a name of its own.
struct DumpAlias {
  std::string_view column, attribute;
};

inline constexpr auto dump_aliases = std::to_array<DumpAlias>({{"omegax", "spin_x"},
                                                               {"omegay", "spin_y"},
                                                               {"omegaz", "spin_z"},
                                                               {"quatw", "orientation_w"},
                                                               {"quati", "orientation_x"},
                                                               {"quatj", "orientation_y"},
                                                               {"quatk", "orientation_z"},
                                                               {"fx", "force_x"},
                                                               {"fy", "force_y"},
                                                               {"fz", "force_z"}});

/// The columns that are read as no attribute, or not at all.
inline constexpr auto standard_dump_columns = std::to_array<std::string_view>(
    {"id", "mol", "type", "typelabel", "element", "mass", "q",   "x",   "y",    "z",
     "xs", "ys",  "zs",   "xu",        "yu",      "zu",   "xsu", "ysu", "zsu",  "ix",
     "iy", "iz",  "vx",   "vy",        "vz",      "fx",   "fy",  "fz",  "proc", "procp1"});

}  // namespace forcelink
