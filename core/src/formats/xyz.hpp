// Extended XYZ, as ASE, OVITO and libAtoms write it.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>

#include <forcelink/system.hpp>

#include "formats/frame_writer.hpp"
#include "formats/read_request.hpp"
#include "text/letter_case.hpp"

namespace forcelink {

/// Every array of the result is filled, in order of id.
ParticleFile read_xyz(const ReadRequest& request);

std::unique_ptr<FrameWriter> make_xyz_writer();

/// The key that lists the types, in order and with those that no particle has.
inline constexpr const char* xyz_types_key = "forcelink_types";

/// The key that lists the element of each of those types, with X for none.
inline constexpr const char* xyz_elements_key = "forcelink_elements";

/// The key that names the units. What "momenta" means depends on them.
inline constexpr const char* xyz_units_key = "forcelink_units";

/// Whether a column of this name is read as something other than an attribute.
inline bool is_standard_xyz_column(std::string_view name) {
  constexpr std::array names = {
      "pos",        "positions", "position", "species",         "element", "symbols", "Z",       "numbers",
      "type",       "masses",    "mass",     "initial_charges", "charges", "charge",  "velo",    "vel",
      "velocities", "velocity",  "momenta",  "image",           "id",      "mol-id",  "molecule"};
  return std::ranges::any_of(names, [&](const char* known) { return equal_in_any_case(name, known); });
}

/// ASE measures in Å, eV and daltons, which makes its unit of time about 10.18 fs.
inline bool shares_ase_lengths(Units units) { return units == Units::real || units == Units::metal; }

/// The factor from mass times velocity to the column "momenta".
inline double ase_momentum_factor(Units units) {
  if (!shares_ase_lengths(units)) return 1;
  return std::sqrt(factors_of(Units::metal).inertia) * (units == Units::real ? 1000 : 1);
}

}  // namespace forcelink
