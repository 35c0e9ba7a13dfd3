// Which columns of an XYZ frame hold what.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "formats/xyz_keys.hpp"

namespace forcelink {

struct XyzColumns {
  /// A column's index, or nothing if the file lacks the column.
  using Column = std::optional<std::size_t>;
  using VectorColumns = std::array<Column, 3>;

  struct Run {
    std::string name;
    std::size_t first = 0;
    std::size_t width = 0;
  };

  bool is_plain = false;  ///< whether there is no key Properties
  std::size_t count = 0;
  Column species, atomic_number, type_number, type_name, mass, charge, id, molecule;
  VectorColumns position, velocity, momentum, image;
  bool has_lammps_velocity_names = false;  ///< vx, vy and vz
  std::optional<Run> move_mask;
  std::vector<Run> attributes;
  std::vector<std::string> unusable;  ///< the names of further columns that cannot be attributes
};

/// `reader` must be on the frame's second line, which holds the keys.
XyzColumns find_xyz_columns(const LineReader& reader, const XyzKeys& keys);

}  // namespace forcelink
