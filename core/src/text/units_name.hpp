#pragma once

#include <array>
#include <cstddef>
#include <string_view>

#include <forcelink/units.hpp>

namespace forcelink {

/// The name of the units in a config, which is also their name in LAMMPS.
inline std::string_view units_name(Units units) {
  return std::array{"lj", "real", "metal", "si"}.at(static_cast<std::size_t>(units));
}

}  // namespace forcelink
